// A finally runs once on every way out: falling off, returning, and throwing from a catch.
global scalar runs

func leave(scalar how) {
  try {
    repeat 2 {
      if how == 1 { return new Object }
      if how >= 2 { throw }
    }
  } catch {
    if how == 2 { return } else { throw }
  } finally {
    try { throw } catch { runs = runs + 1 }
  }
}

assert leave(0) == nil
assert leave(1) != nil
assert leave(2) == nil
try { leave(3); runs = 100 } catch { }
assert runs == 4
