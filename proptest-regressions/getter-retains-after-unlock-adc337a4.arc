layout tiny-modern
expect divergence
fault getter-retains-after-unlock
heap quarantine
schedule v1 0.1>1 1.9>0

manual class A {
  property p: strong atomic
  dealloc { release self->p }
}

class B: A { }

strong a = new B
thread {
  a.p = new Object
  use a.p
}
a.p = nil
