// A heap block owns its strong and manual captures, and only watches weak and unsafe ones.
strong s = new Object
manual m = new Object
strong other = new Object
weak w = other
unsafe u = other
strong b = block { use s; use m; assert w == nil; assert freed(u) }
assert count(s) == 2
assert count(m) == 2
release m
other = nil
call b
weak watched = b
b = nil
assert watched == nil
assert freed(m)
