layout arm64
expect divergence
heap quarantine
schedule v1

class A {
  dealloc {
    retain self
    use w
    release self
  }
}

global weak w = new A
