layout tiny-modern
expect divergence
fault handshake-ignores-site
heap quarantine
schedule v1

manual func f(x) { return x }

func g() { return a }

global strong a = new Object
manual b = g()
use f(a)
