// Without ARC nothing releases a property unless dealloc does (autoreleased-ivar-fixed does).
expect leak

manual class Screen {
  property items: retain nonatomic
}

strong screen = new Screen
screen.items = mutable_array()
