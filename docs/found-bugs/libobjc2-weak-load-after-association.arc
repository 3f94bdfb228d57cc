layout arm64
expect divergence
heap quarantine
schedule v1

strong a = new Object
weak w = a
associate a, first, retain = nil
use w
