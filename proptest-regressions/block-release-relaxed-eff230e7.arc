layout tiny
expect divergence
fault block-release-relaxed
heap quarantine
schedule v1

{
  strong a
  strong b = block { use a }
  retain b
  thread { release b }
}
