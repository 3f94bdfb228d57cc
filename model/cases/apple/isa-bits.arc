// Retains, weak stores and associations each mark a packed isa, and class changes keep the count.
class Packed { }
class Raw counts table { }

manual o = new Object
retain o
assert isa(o, extra_rc) == 1
assert isa(o, weakly_referenced) == 0
weak w = o
assert isa(o, weakly_referenced) == 1
assert isa(o, has_assoc) == 0
associate o, key, retain = new Object
assert isa(o, has_assoc) == 1
set_class o, Packed
assert isa(o, extra_rc) == 1
set_class o, Raw
assert isa(o, nonpointer) == 0
set_class o, Packed
assert isa(o, nonpointer) == 0
assert count(o) == 2
repeat 2 { release o }
assert w == nil
