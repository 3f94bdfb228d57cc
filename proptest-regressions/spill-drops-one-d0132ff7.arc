layout tiny
expect divergence
fault spill-drops-one
heap quarantine
schedule v1

strong a = new Object
repeat 4 { use autoreleased(a) }
