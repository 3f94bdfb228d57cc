// The block captures what it needs from the object, and not the object.
class Socket {
  property handle: strong nonatomic
  dealloc {
    strong handle = self->handle
    async main block { use handle }
  }
}

strong s = new Socket
s.handle = new Object
s = nil
