// A string is tagged up to 7, 9 or 11 characters, depending on which characters they are.
assert tagged(string("#######"))
assert not tagged(string("########"))
assert tagged(string("abcdefghi"))
assert not tagged(string("abcdefghij"))
assert tagged(string("eilotrm.apd"))
assert not tagged(string("eilotrm.apdn"))
assert not tagged(string("é"))
