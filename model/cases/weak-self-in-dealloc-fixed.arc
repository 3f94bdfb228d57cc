// The OrNil store gives nil for a dying object, where the plain one aborts.
class Socket {
  dealloc {
    weak w = or_nil(self)
    assert w == nil
  }
}

strong s = new Socket
