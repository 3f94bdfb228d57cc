layout tiny
expect divergence
fault weak-load-unlocks-early
heap quarantine
schedule v1 0.5>1 1.4>0

weak w
{
  strong a = new Object
  w = a
  thread { use w }
}
