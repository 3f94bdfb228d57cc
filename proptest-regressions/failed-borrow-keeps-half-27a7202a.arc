layout tiny
expect divergence
fault failed-borrow-keeps-half
heap quarantine
schedule v1 0.6!

strong a = new Object
repeat 2 { use autoreleased(a) }
strong b = a
thread { use a }
