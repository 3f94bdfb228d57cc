// On overflow half of the count moves to the side table and half stays inline.
layout x86_64

manual o = new Object
repeat 256 { retain o }
assert isa(o, extra_rc) == 128
assert side_count(o) == 128
repeat 257 { release o }
