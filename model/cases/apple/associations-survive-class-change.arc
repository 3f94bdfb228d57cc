// Values set before or after a class change die with their owner, and nil on nil is harmless.
class Other { }

strong owner = new Object
associate owner, before, retain_nonatomic = new Object
set_class owner, Other
associate owner, after, retain_nonatomic = new Object
unsafe first = associated(owner, before)
unsafe second = associated(owner, after)
assert live(first)
owner = nil
assert freed(first)
assert freed(second)
associate nil, key, assign = nil
