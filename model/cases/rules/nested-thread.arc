// The inner thread can release before the thread that started it goes on.
expect use-after-free

global manual object = new Object
thread {
  thread { release object }
  use object
}
