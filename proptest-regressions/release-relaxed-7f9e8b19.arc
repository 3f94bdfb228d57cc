layout tiny-modern
expect divergence
fault release-relaxed
heap quarantine
schedule v1

manual a = new Object
weak w = a
thread { release a }
use w
