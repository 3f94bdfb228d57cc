layout tiny
expect divergence
fault retain-without-cas
heap quarantine
schedule v1 0.1>1 1.2>0

{
  strong a = new Object
  thread { use autoreleased(a) }
}
