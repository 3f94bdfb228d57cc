layout tiny
expect divergence
fault borrow-writes-stale-isa
heap quarantine
schedule v1 1.4>2 2.7>1

strong a = new Object
repeat 2 { retain a }
repeat 2 {
  thread { release a }
}
