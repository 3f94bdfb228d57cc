// What is autoreleased with no pool in place is released when its thread ends.
manual o = new Object
bare_thread { autorelease o; assert live(o) }
join
assert freed(o)
