// The setter retains the value, so it outlives the turn.
manual class Screen {
  property items: retain nonatomic
  dealloc { release self->items }
}

strong screen = new Screen
screen.items = autoreleased(mutable_array())
runloop
use screen->items
