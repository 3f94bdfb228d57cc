layout tiny-modern
expect divergence
fault autorelease-pools-deallocating
heap quarantine
schedule v1

class A {
  dealloc { use autoreleased(self) }
}

use new A
