layout tiny
expect divergence
fault copy-setter-skips-equal
heap quarantine
schedule v1

class A {
  property p: copy atomic
}

strong a = new A
a.p = new Object
a.p = a.p
