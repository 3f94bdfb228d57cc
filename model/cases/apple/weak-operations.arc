// A weak slot can be stored again, copied and moved, and reads nil from the start of dealloc.
global weak watcher

class Target {
  dealloc {
    assert watcher == nil
    weak late = or_nil(self)
    watcher = or_nil(self)
    assert late == watcher
  }
}

strong a = new Target
strong b = new Target
weak w = a
w = a
w = b
weak copied = w
assert w == b
weak moved = move_weak(w)
assert w == nil
assert moved == copied
watcher = b
b = nil
assert moved == nil
assert copied == nil
