layout tiny
expect divergence
fault thread-exit-forgets-parked
heap quarantine
schedule v1

func f() { return new Object }

bare_thread { manual a = f() }
