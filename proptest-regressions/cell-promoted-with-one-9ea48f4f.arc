layout tiny-modern
expect divergence
fault cell-promoted-with-one
heap quarantine
schedule v1

byref strong a
use block { use a }
