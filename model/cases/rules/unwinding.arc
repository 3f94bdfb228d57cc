// An exception releases locks, ends weak locals and runs finally, but drains no pool.
global unsafe pooled
global scalar steps

func fail(manual o) {
  weak w = o
  lock guard {
    pool {
      pooled = autoreleased(new Object)
      append mutable, nil
    }
  }
}

global strong mutable = mutable_array()
strong o = new Object
pool {
  try {
    try { fail(o) } finally { steps = steps + 1 }
    assert steps == 100
  } catch { steps = steps + 1 }
  assert live(pooled)
}
assert freed(pooled)
assert steps == 2
thread { lock guard { } }
