layout x86_64
expect divergence
heap quarantine
schedule v1

class A {
  dealloc {
    repeat 512 { use autoreleased(new Object) }
  }
}

thread {
  { autorelease new A }
}
