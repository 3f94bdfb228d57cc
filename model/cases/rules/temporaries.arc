// A temporary lasts until its statement ends, which for an if is before the branch.
global unsafe last

func newThing() {
  strong thing = new Object
  last = thing
  return thing
}
func check(manual thing) { assert count(thing) == 1 }

check(newThing())
assert freed(last)
if newThing() != nil { assert freed(last) }
weak w = newThing()
assert w == nil
