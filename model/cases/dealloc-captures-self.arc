// A retain cannot save a dying object, so a block that dealloc sends off finds it freed.
expect use-after-free

class Socket {
  dealloc { async main block { use self } }
}

strong s = new Socket
s = nil
