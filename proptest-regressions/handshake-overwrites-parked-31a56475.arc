layout tiny-modern
expect divergence
fault handshake-overwrites-parked
heap quarantine
schedule v1

func f() { return new Object }

manual a = f()
use f()
