// A count stays exact far past the inline limit, whether retains or weak loads raise it.
layout arm64e

class Big {
  dealloc {
    retain self
    assert count(self) == 0
    release self
    assert count(self) == 0
  }
}

manual o = new Big
weak w = o
repeat 1000 { retain o }
assert count(o) == 1001
repeat 1000 { release o }
pool {
  repeat 1000 { manual loaded = w }
  assert count(o) == 1001
}
assert count(o) == 1
release o
assert w == nil
