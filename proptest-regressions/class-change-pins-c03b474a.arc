layout tiny-modern
expect divergence
fault class-change-pins
heap quarantine
schedule v1 0.6>1 1.5>2

class A counts table { }

strong a = new Object
repeat 2 { retain a }
repeat 2 {
  thread { release a }
}
set_class a, A
