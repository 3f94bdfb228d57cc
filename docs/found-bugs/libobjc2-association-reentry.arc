layout arm64
expect divergence
heap quarantine
schedule v1

class A {
  dealloc { associate b, first, retain = nil }
}

global strong b = new Object
associate b, first, retain = new A
associate b, first, retain = nil
