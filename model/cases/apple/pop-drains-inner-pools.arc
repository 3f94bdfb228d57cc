// A pop drains inner pools, and those that a dealloc opens during the drain, closed or not.
global unsafe late

class Busy {
  dealloc {
    pool { autorelease new Object }
    manual unclosed = push_pool()
    late = autoreleased(new Object)
  }
}

manual outer = push_pool()
unsafe early = autoreleased(new Busy)
manual inner = push_pool()
unsafe nested = autoreleased(new Object)
assert live(early)
pop_pool outer
assert freed(early)
assert freed(nested)
assert freed(late)
