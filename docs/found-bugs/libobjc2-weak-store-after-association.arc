layout arm64
expect divergence
heap quarantine
schedule v1

manual a = new Object
associate a, first, retain = nil
weak w = a
release a
use w
