layout tiny
expect divergence
fault dealloc-ignores-side-count
heap quarantine
schedule v1

class A {
  dealloc {
    repeat 4 { retain self }
  }
}

use new A
