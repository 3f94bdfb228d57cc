// Two threads both find nil, and the second store frees what the first is about to return.
expect use-after-free

global strong cache
func sharedCache() {
  if cache == nil { cache = new Object }
  return cache
}

repeat 2 {
  thread { use sharedCache() }
}
