layout tiny
expect divergence
fault plain-block-skips-acquire
heap quarantine
schedule v1

{
  scalar a
  strong b = block {
    if a == 1 { }
  }
  thread { use b }
}
