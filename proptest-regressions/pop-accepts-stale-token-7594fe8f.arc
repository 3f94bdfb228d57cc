layout x86_64
expect divergence
fault pop-accepts-stale-token
heap quarantine
schedule v1

strong a = push_pool()
pop_pool a
pop_pool a
