layout tiny-modern
expect divergence
fault weak-fill-relaxed
heap quarantine
schedule v1 0.2>1 1.2>2 2.12>1

global weak w
strong a = new Object
thread { w = a }
thread { w = new Object }
a = nil
