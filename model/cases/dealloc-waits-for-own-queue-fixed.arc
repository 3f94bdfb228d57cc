// A dealloc can run on any queue, so it hands its work over without waiting.
class Socket {
  dealloc { async work block { } }
}

{
  strong s = new Socket
  async work block { use s }
}
