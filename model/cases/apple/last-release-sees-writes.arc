// Whichever of three threads releases last, dealloc sees the field that one of them wrote.
layout arm64e

class Record {
  property written: scalar nonatomic
  dealloc { assert self->written == 1 }
}

manual o = new Record
repeat 2 { retain o }
thread { o->written = 1; release o }
repeat 2 {
  thread { release o }
}
