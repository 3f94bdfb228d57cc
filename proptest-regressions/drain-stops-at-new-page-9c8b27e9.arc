layout tiny
expect divergence
fault drain-stops-at-new-page
heap quarantine
schedule v1

class A {
  dealloc {
    autoreleasing a = new Object
    autoreleasing b = a
    use autoreleased(new Object)
  }
}

pool { use autoreleased(new A) }
