layout arm64
expect divergence
heap quarantine
schedule v1

strong a
weak w = block { use a }
