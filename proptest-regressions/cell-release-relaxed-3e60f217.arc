layout tiny-modern
expect divergence
fault cell-release-relaxed
heap quarantine
schedule v1

{
  byref strong a
  thread { use a }
}
