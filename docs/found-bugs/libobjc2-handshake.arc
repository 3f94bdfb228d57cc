layout arm64
expect divergence
heap quarantine
schedule v1

manual func f(x) {
  retain x
  autorelease x
  return x
}

use f(new Object)
