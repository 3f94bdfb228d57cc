layout tiny-modern
expect divergence
fault try-retain-unlocks-twice
heap quarantine
schedule v1 0.2>1 1.5>0

global weak w
{
  strong a = new Object
  repeat 2 { retain a }
  w = a
  thread { use w }
  repeat 2 { release a }
}
