// In the classic scheme a deallocating object still counts 1.
layout arm64

class Watched {
  dealloc { assert count(self) == 1; assert isa(self, deallocating) == 1 }
}

release new Watched
