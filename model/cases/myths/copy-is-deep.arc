// A copy of a mutable array shares its items, and a short mutable string copies to a tagged one.
strong original = mutable_array(mutable_string("abc"))
assert item(copy(original), 0) == item(original, 0)
assert tagged(copy(item(original, 0)))
