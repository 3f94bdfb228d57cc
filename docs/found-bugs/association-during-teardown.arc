layout arm64
expect divergence
heap quarantine
schedule v1

class A {
  property p: assign atomic
  dealloc { associate self->p, second, retain = new Object }
}

strong a = new Object
strong b = new A
b->p = a
associate a, first, retain = b
