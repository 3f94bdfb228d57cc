// On arm64e the inline count has 8 bits and holds the count itself.
layout arm64e

manual o = new Object
assert isa(o, extra_rc) == 1
repeat 254 { retain o }
assert isa(o, has_sidetable_rc) == 0
retain o
assert isa(o, has_sidetable_rc) == 1
repeat 256 { release o }
