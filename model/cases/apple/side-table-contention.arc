// An object survives threads that spill and borrow at once, and one more release frees it.
layout tiny

manual o = new Object
repeat 2 {
  thread {
    repeat 3 { retain o }
    repeat 3 { release o }
  }
}
join
assert count(o) == 1
release o
assert freed(o)
