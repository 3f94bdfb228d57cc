layout tiny-modern
expect divergence
fault associations-removed-once
heap quarantine
schedule v1

class A {
  property p: assign atomic
  dealloc { associate self->p, first, retain = new Object }
}

strong a = new Object
strong b = new A
b->p = a
associate a, unread, retain = b
