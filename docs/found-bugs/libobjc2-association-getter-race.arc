layout arm64
expect divergence
heap quarantine
schedule v1 0.26>1

strong a = new Object
associate a, first, retain = new Object
thread { associate a, first, retain = nil }
use associated(a, first)
