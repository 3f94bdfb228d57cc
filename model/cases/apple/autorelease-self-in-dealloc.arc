// In the modern scheme a dying object never enters a pool.
layout arm64e

class Dying {
  dealloc { retain self; autorelease self }
}

pool { release new Dying }
