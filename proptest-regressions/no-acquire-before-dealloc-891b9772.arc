layout tiny
expect divergence
fault no-acquire-before-dealloc
heap quarantine
schedule v1

{
  strong a = new Object
  retain a
  thread { release a }
}
