// An atomic getter retains under the lock that the setter takes.
class Operation {
  property task: strong atomic
}

strong op = new Operation
op.task = new Object
thread { strong t = op.task; use t }
thread { op.task = nil }
