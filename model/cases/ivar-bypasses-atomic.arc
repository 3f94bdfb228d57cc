// Reading the instance variable skips the lock, so an atomic property does not protect it.
expect use-after-free

class Operation {
  property task: strong atomic
}

strong op = new Operation
op.task = new Object
thread { use op->task }
thread { op.task = nil }
