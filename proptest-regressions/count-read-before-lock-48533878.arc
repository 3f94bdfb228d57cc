layout tiny-modern
expect divergence
fault count-read-before-lock
heap quarantine
schedule v1 0.5>1

strong a = new Object
repeat 3 { use autoreleased(a) }
repeat 2 {
  thread {
    if count(a) == 1 { }
  }
}
