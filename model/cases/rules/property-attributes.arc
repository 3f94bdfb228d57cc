// Every attribute, atomic or not, holds its value as it says, and a nil receiver does nothing.
class Holder {
  property a: strong atomic
  property b: strong nonatomic
  property c: retain atomic
  property d: retain nonatomic
  property e: copy atomic
  property f: copy nonatomic
  property g: weak atomic
  property h: weak nonatomic
  property i: assign atomic
  property j: assign nonatomic
}

strong o = new Object
strong x = new Holder
x.a = o; x.b = o; x.c = o; x.d = o; x.e = o; x.f = o
assert count(o) == 7
x.g = o; x.h = o; x.i = o; x.j = o
assert x.a == x.g
assert x.f == x.j
assert count(o) == 7
x = nil
assert count(o) == 1
x.a = o
x->b = new Object
assert x.a == nil
