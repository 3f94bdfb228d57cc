// The caller writes an out parameter back to a variable of any qualifier, or passes nil.
func fail(out error) { error = new Object }
func relay(out error) { fail(&error) }

strong s
weak w
pool {
  relay(&s)
  fail(&w)
  fail(nil)
  assert count(s) == 2
  assert w != nil
}
assert count(s) == 1
assert w == nil
