// A full header-word count raises and never wraps.
layout tiny

class Counted counts header { }

manual o = new Counted
scalar held = 1
try {
  repeat 300 { retain o; held = held + 1 }
} catch { }
assert held == 255
assert count(o) == 255
repeat 255 { release o }
