layout tiny-modern
expect divergence
fault weak-move-keeps-registration
heap quarantine
schedule v1

strong a = new Object
weak w = a
weak v = move_weak(w)
