// Spill, borrow and the last release all race, from a count of 4 that has already spilled.
layout tiny-modern

global manual o = new Object
repeat 3 { retain o }
repeat 4 {
  thread { retain o; release o; release o }
}
join
assert freed(o)
