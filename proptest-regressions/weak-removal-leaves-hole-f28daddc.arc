layout arm64e
expect divergence
fault weak-removal-leaves-hole
heap quarantine
schedule v1

strong a = new Object
weak w = a
weak v
weak u
weak w4
weak w5
weak w6
weak w7 = a
weak w8 = a
weak w9 = a
weak w10 = a
w = nil
