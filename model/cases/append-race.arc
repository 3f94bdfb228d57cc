// Two unsynchronized writers corrupt a mutable array.
expect collection-race

global strong items = mutable_array()
repeat 2 {
  thread { append items, new Object }
}
