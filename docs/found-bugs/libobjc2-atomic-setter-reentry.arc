layout arm64
expect divergence
heap quarantine
schedule v1

class A {
  dealloc { use b.p }
}

class B {
  property p: strong atomic
}

global strong b = new B
b.p = new A
b.p = nil
