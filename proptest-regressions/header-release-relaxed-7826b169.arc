layout tiny
expect divergence
fault header-release-relaxed
heap quarantine
schedule v1

class A counts header { }

{
  strong a = new A
  retain a
  thread { autorelease a }
}
