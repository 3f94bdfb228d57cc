layout tiny
expect divergence
fault store-strong-releases-first
heap quarantine
schedule v1

class A {
  dealloc { use a }
}

global strong a = new A
