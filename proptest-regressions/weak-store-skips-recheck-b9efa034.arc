layout tiny
expect divergence
fault weak-store-skips-recheck
heap quarantine
schedule v1 0.7>1 0.8>1

strong a = new Object
global weak w = a
thread { w = a }
w = new Object
