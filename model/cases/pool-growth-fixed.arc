// A pool inside the loop frees each object before the next is made.
pool {
  repeat 100 {
    pool { use autoreleased(new Object) }
  }
}
assert peak <= 2
