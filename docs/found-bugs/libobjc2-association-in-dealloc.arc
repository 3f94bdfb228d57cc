layout arm64
expect divergence
heap quarantine
schedule v1

class A {
  dealloc { associate self, first, retain = new Object }
}

use new A
