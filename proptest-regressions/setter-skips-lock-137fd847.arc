layout tiny
expect divergence
fault setter-skips-lock
heap quarantine
schedule v1 0.3>2 2.2>1

class A {
  property p: strong atomic
}

strong a = new A
repeat 2 {
  thread { a.p = new Object }
}
