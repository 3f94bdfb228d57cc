// ARC releases a weak load when its statement ends, and only manual code leaves it in the pool.
strong o = new Object
weak w = o
pool {
  use w
  assert count(o) == 1
  manual m = w
  assert count(o) == 2
}
