// The modern runtime ignores an unmatched release inside dealloc, so only a checker reports it.
layout arm64e
expect over-release

class Careless {
  dealloc { release self }
}

release new Careless
