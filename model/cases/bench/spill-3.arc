// Three threads retain and release across the spill boundary, from a full inline count.
layout tiny-modern

global manual o = new Object
repeat 2 { retain o }
repeat 3 {
  thread { retain o; release o }
}
join
assert count(o) == 3
repeat 3 { release o }
