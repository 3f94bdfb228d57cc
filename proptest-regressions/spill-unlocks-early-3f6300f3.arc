layout tiny-modern
expect divergence
fault spill-unlocks-early
heap quarantine
schedule v1 0.5>1

strong a = new Object
use autoreleased(a)
repeat 2 {
  thread {
    if count(a) == 1 { }
  }
}
