layout arm64
expect divergence
heap quarantine
schedule v1 0.4>1 1.10>0 1.14>0

manual a = new Object
weak w = a
thread { use w }
release a
