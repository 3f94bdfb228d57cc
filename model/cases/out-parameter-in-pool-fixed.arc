// A strong local carries the error out of the pool before it is autoreleased.
func load(out error) {
  strong failure
  pool { failure = new Object }
  error = failure
}

strong e
load(&e)
assert live(e)
