// A weak reference keeps nothing, not even the object's memory.
strong o = new Object
unsafe u = o
weak w = o
o = nil
assert freed(u)
assert w == nil
