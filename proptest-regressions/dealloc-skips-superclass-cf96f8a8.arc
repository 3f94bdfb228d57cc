layout tiny-modern
expect divergence
fault dealloc-skips-superclass
heap quarantine
schedule v1

class A {
  property p: strong atomic
}

class B: A {
  property q: strong atomic
}

use new B
