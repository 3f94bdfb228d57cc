// @synchronized(nil) takes no lock, so the two setters race.
expect over-release

class Store { property value: strong nonatomic }
global strong store = new Store
global strong guard
store.value = new Object
repeat 2 {
  thread { lock guard { store.value = new Object } }
}
