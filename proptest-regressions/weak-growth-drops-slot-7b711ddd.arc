layout tiny
expect divergence
fault weak-growth-drops-slot
heap quarantine
schedule v1

manual a = new Object
weak w = a
weak v = w
weak u = v
release a
use w
