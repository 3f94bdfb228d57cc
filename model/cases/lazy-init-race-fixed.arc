// The test, the store and the read are all under one lock.
global strong cache
func sharedCache() {
  lock once {
    if cache == nil { cache = new Object }
    return cache
  }
}

repeat 2 {
  thread { use sharedCache() }
}
