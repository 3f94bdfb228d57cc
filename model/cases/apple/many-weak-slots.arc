// Eight slots on one object outgrow its inline entry, and can each be cleared or zeroed.
strong o = new Object
weak a = o; weak b = o; weak c = o; weak d = o
weak e = o; weak f = o; weak g = o; weak h = o
a = nil; c = nil; h = nil
assert g == o
o = nil
assert array(a, b, c, d, e, f, g, h) == array()
