layout tiny
expect divergence
fault weak-store-accepts-deallocating
heap quarantine
schedule v1

class A {
  dealloc { w = or_nil(self) }
}

global weak w
use new A
