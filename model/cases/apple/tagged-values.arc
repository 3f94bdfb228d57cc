// A tagged value ignores counting, and works in weak slots, as an owner and in arrays.
manual n = number(42)
repeat 3 { release n }
assert count(n) > 0
weak w = n
assert w == number(42)
associate n, key, retain = string("abc")
assert associated(n, key) == string("abc")
assert item(array(n), 0) == n
