layout tiny-modern
expect divergence
fault association-released-under-lock
heap quarantine
schedule v1

class A {
  property p: strong atomic
  dealloc {
    associate self->p, unread, retain = nil
    associate self, first, retain = nil
  }
}

strong a = new Object
associate a, unread, retain = new A
new A->p = a
