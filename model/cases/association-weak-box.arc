// A retained box with a weak property makes a weak association, which mends both association faults.
class Box {
  property value: weak nonatomic
}

strong owner = new Object
strong box = new Box
box.value = new Object
associate owner, delegate, retain = box
assert associated(owner, delegate).value == nil
