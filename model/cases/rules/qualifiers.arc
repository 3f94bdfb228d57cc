// Each qualifier counts in its own way, and a shadowing local leaves the outer one alone.
strong s = new Object
weak w = s
unsafe u = s
manual m = s
assert count(s) == 1
pool {
  autoreleasing a = s
  assert count(s) == 2
  strong s = new Object
  assert s != u
}
assert count(s) == 1
s = nil
assert w == nil
assert freed(u)
assert freed(m)
