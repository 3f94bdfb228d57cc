layout tiny-modern
expect divergence
fault weak-store-without-cas
heap quarantine
schedule v1 0.5>1 1.8>0 0.7>1

func f() { w = new Object }

thread { use f() }
global weak w = new Object
