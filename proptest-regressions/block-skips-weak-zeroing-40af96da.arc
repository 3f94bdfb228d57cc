layout tiny
expect divergence
fault block-skips-weak-zeroing
heap quarantine
schedule v1

strong a
weak w = block { use a }
use w
