layout tiny
expect divergence
fault setter-releases-under-lock
heap quarantine
schedule v1

class A {
  property p: strong atomic
  property q: strong atomic
  dealloc { use self.q }
}

class B {
  property r: strong atomic
  dealloc { self.r = nil }
}

new B.r = new A
