// A return holds its value while locals end, pools drain, locks open and finally runs.
global unsafe pooled
global scalar finished

func make() {
  try {
    lock guard {
      pool {
        pooled = autoreleased(new Object)
        strong result = new Object
        return result
      }
    }
  } finally { finished = 1 }
}

strong o = make()
assert count(o) == 1
assert freed(pooled)
assert finished == 1
thread { lock guard { } }
