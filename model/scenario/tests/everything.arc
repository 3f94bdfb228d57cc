layout tiny-modern
expect use-after-free
tagging off
exceptions safe
workers 2
fault some-defect
heap reuse
schedule 0*3 1

class Empty: Base { }

class Base counts table {
  property next: strong nonatomic
  property other: weak atomic
  property text: copy atomic
  property age: scalar nonatomic
  dealloc { use self.next }
}

manual class Old: Object counts header {
  property next: retain atomic
  property other: assign nonatomic
  dealloc {
    release self->next
    self->other = autoreleased(self->next)
  }
}

func load(a, strong b, manual c, out error, scalar n) {
  error = new Base
  lock guard {
    try { return a } catch { throw } finally { use b }
  }
  return
}

manual func newOld() { return new Old }

global weak delegate
global scalar total = -1
byref scalar n = 1 + (2 + total) + 3
byref weak shy = or_nil(delegate)
strong a = load(nil, "né \"x\"\n", newOld(), &shy, n)
weak w = a
weak v = move_weak(w)
unsafe u = claim(a.other)
autoreleasing r = array(string("a"), mutable_string("b"), number(1), number(1.5e300), date(0.5))
manual m = bridge_retained(deep_copy(mutable_copy(copy(mutable_array()))))
manual token = push_pool()
a.next = stack_block {
  n = n + a.age
  use array(v, u, m, shy)
}
a->other = a->next.other
a->next = item(bridge_transfer(m), 0)
newOld()
retain wild()
autorelease associated(a, key)
append a, a->other
associate a, key, copy_nonatomic = timer(a)
remove_associations a
set_class a, Empty
invalidate nil
pop_pool token
{
  pool { runloop }
  repeat 3 {
    thread {
      call block { use a }
    }
  }
}
bare_thread { use array(a, v, shy, m) }
async global block { }
sync work a.text
if not on_main { } else if a == (block { }) { join } else { assert n <= 3 }
assert tagged(a.next)
assert count(a) >= 1
assert side_count(a) != 0
assert isa(a, extra_rc) < 2
assert peak > 1
assert depth == 0
