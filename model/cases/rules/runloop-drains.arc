// A turn of the run loop drains the main pool, unless it is inside another pool.
unsafe first = autoreleased(new Object)
pool { runloop }
assert live(first)
runloop
assert freed(first)
