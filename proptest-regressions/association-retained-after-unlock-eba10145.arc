layout tiny
expect divergence
fault association-retained-after-unlock
heap quarantine
schedule v1 0.4>1

strong a = new Object
associate a, first, retain = new Object
thread { associate a, first, retain = nil }
use associated(a, first)
