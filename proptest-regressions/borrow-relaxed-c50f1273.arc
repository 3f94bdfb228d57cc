layout tiny-modern
expect divergence
fault borrow-relaxed
heap quarantine
schedule v1

manual a = new Object
repeat 3 { retain a }
thread { release a }
repeat 3 { release a }
