layout tiny-modern
expect divergence
fault coalescing-crosses-boundary
heap quarantine
schedule v1

strong a = new Object
weak w = a
manual b = w
pool { autoreleasing c = a }
