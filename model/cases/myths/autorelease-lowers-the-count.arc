// An autorelease changes nothing until its pool is popped.
manual o = new Object
pool {
  { autorelease o }
  assert count(o) == 1
}
assert freed(o)
