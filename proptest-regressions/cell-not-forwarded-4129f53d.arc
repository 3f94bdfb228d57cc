layout tiny-modern
expect divergence
fault cell-not-forwarded
heap quarantine
schedule v1

byref strong a
use block { use a }
