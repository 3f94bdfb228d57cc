// The receiver's class decides which accessor runs.
class Owner {
  property value: strong atomic
}
class Watcher {
  property value: weak nonatomic
}
func fill(holder) { holder.value = new Object }

strong owner = new Owner
strong watcher = new Watcher
fill(owner)
fill(watcher)
assert count(owner.value) == 1
assert watcher->value == nil
watcher->value = owner.value
assert watcher.value == owner->value
assert count(owner.value) == 1
