layout tiny-modern
expect divergence
fault weak-zeroing-relaxed
heap quarantine
schedule v1 0.2>1

{
  manual a = new Object
  weak w = a
  thread { release a }
}
