layout tiny
expect divergence
fault header-count-overflows
heap quarantine
schedule v1

class A counts header { }

strong a = new A
repeat 254 { use autoreleased(a) }
try { use autoreleased(a) } catch { }
