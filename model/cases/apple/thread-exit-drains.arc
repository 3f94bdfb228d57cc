// With no pool an object outlives later pools, and thread exit frees it with any pool left open.
global unsafe poolless
global unsafe pooled

bare_thread {
  pool { }
  poolless = autoreleased(new Object)
  pool { autorelease new Object }
  assert live(poolless)
  manual unclosed = push_pool()
  pooled = autoreleased(new Object)
}
join
assert freed(poolless)
assert freed(pooled)
