// Dealloc runs inside the last release, where the modern scheme counts 0.
layout arm64e

global scalar died
class Watched {
  dealloc { assert count(self) == 0; died = 1 }
}

release new Watched
assert died == 1
