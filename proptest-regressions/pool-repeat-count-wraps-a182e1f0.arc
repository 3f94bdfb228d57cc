layout tiny-modern
expect divergence
fault pool-repeat-count-wraps
heap quarantine
schedule v1

{
  pool {
    strong m2 = new Object
    repeat 65537 { retain m2 }
    repeat 65536 { autorelease m2 }
    autorelease m2
  }
}
