// Of the five policies four hold a count, and two of those copy.
strong owner = new Object
strong text = mutable_string("a string that is too long to tag")
associate owner, a, assign = text
associate owner, b, retain = text
associate owner, c, retain_nonatomic = text
associate owner, d, copy = text
associate owner, e, copy_nonatomic = text
assert count(text) == 3
assert associated(owner, a) == text
assert associated(owner, d) != text
assert associated(owner, e) != text
associate owner, b, retain = nil
assert count(text) == 2
remove_associations owner
assert count(text) == 1
assert associated(owner, c) == nil
