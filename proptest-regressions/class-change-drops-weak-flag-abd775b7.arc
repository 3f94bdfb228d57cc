layout tiny
expect divergence
fault class-change-drops-weak-flag
heap quarantine
schedule v1

class A counts table { }

weak w
{
  strong a = new Object
  w = a
  set_class a, A
}
use w
