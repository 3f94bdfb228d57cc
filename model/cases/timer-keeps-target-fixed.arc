// The timer holds only a block with a weak reference, so dealloc runs and invalidates it.
class View {
  property tick: weak nonatomic
  dealloc { invalidate self.tick }
}

strong v = new View
weak weakView = v
v.tick = timer(block { use weakView })
runloop
