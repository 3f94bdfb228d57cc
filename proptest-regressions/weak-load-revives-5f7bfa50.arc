layout tiny
expect divergence
fault weak-load-revives
heap quarantine
schedule v1

class A {
  dealloc { use w }
}

global weak w = new A
