layout arm64
expect divergence
heap quarantine
schedule v1

class A {
  dealloc { w = or_nil(self) }
}

global weak w
use new A
