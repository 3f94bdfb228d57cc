layout tiny
expect divergence
fault weak-load-skips-recheck
heap quarantine
schedule v1 0.9>1

weak w
{
  strong b = new Object
  w = b
  thread { use w }
}
