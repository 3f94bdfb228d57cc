layout arm64
expect divergence
heap quarantine
schedule v1

class A {
  dealloc {
    retain self
    release self
  }
}

use new A
