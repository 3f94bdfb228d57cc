// An object ends with its dealloc bodies, its properties, its associations and its weak references.
global scalar step

class Witness {
  property due: scalar nonatomic
  dealloc { step = step + 1; assert step == self.due }
}
class Base {
  property base: strong nonatomic
  dealloc { step = step + 1; assert step == 2 }
}
class Derived: Base {
  property first: strong nonatomic
  property second: copy atomic
  dealloc { step = step + 1; assert step == 1; assert live(self.first) }
}
func newWitness(scalar due) {
  strong witness = new Witness
  witness.due = due
  return witness
}

strong o = new Derived
weak w = o
associate o, key, retain = newWitness(6)
o.base = newWitness(5)
o.first = newWitness(4)
o.second = newWitness(3)
o = nil
assert step == 6
assert w == nil
