layout arm64e
expect divergence
fault weak-store-keeps-registration
heap quarantine
schedule v1

strong a = new Object
weak w = a
w = nil
