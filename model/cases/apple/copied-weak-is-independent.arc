// A copy of a weak variable has a registration of its own.
strong o = new Object
weak original = o
weak duplicate = original
duplicate = nil
assert original == o
o = nil
assert original == nil
