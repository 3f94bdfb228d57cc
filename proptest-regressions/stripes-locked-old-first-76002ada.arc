layout tiny
expect divergence
fault stripes-locked-old-first
heap quarantine
schedule v1

strong a = new Object
use new Object
weak v = a
v = new Object
