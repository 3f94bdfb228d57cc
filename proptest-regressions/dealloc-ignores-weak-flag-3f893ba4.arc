layout tiny-modern
expect divergence
fault dealloc-ignores-weak-flag
heap quarantine
schedule v1

weak w = new Object
use w
