// A result skips the pool if its caller retains or claims it, and otherwise stays there.
func fresh() { return new Object }
func same(manual o) { return o }

strong o = new Object
pool {
  strong retained = same(o)
  assert count(o) == 2
  unsafe claimed = claim(same(o))
  assert count(o) == 2
  manual missed = same(o)
  assert count(o) == 3
  unsafe gone = claim(fresh())
  assert freed(gone)
}
assert count(o) == 1
