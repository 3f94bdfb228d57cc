// An ordinary count is in the isa, and only a raw isa or an overflow uses the table.
class Raw counts table { }

strong packed = new Object
strong raw = new Raw
strong both = array(packed, raw)
assert isa(packed, extra_rc) == 1
assert side_count(packed) == 0
assert isa(raw, nonpointer) == 0
assert side_count(raw) == 1
