// The end of a file goes on clearing globals and serving queues until nothing is left.
global strong heir

class Parent {
  dealloc { async main block { heir = autoreleased(new Object) } }
}

global strong parent = new Parent
