// Without ARC, an autoreleased value that is stored unretained dies with the run loop's turn.
expect use-after-free

manual class Screen {
  property items: retain nonatomic
  dealloc { release self->items }
}

strong screen = new Screen
screen->items = autoreleased(mutable_array())
runloop
use screen->items
