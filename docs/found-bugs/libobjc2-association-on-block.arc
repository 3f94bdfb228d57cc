layout arm64
expect divergence
heap quarantine
schedule v1

strong a
associate block { use a }, first, retain = nil
