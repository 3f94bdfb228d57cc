// Copying an immutable array gives the same array, and only a deep copy copies the items.
strong x = mutable_string("a string that is too long to tag")
strong fixed = array(x)
strong open = mutable_copy(fixed)
assert copy(fixed) == fixed
assert open != fixed
assert copy(open) != open
assert item(open, 0) == x
assert item(deep_copy(fixed), 0) != x
append open, x
assert item(fixed, 1) == nil
