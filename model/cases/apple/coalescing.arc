// Repeats near the top of a pool share an entry, which changes the release order but not the totals.
layout arm64e

global unsafe a
global unsafe b

class Early {
  dealloc { assert live(b) }
}

pool {
  a = autoreleased(new Early)
  b = autoreleased(new Object)
  repeat 300 { use autoreleased(a) }
  pool { use autoreleased(a) }
  assert count(a) == 301
}
assert freed(a)
assert freed(b)
