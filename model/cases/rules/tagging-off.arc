// With tagging off, even a short string is counted and freed.
tagging off

weak w = string("abc")
assert w == nil
