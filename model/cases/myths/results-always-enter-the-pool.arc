// When ARC takes an ARC function's result, the handshake keeps it out of the pool.
func thing() { return new Object }

strong o = thing()
unsafe u = o
o = nil
assert freed(u)
