// Two variables name one object, so both threads take one lock.
expect clean

class Store { property value: strong nonatomic }
global strong store = new Store
global strong alias = store
store.value = new Object
thread { lock store { store.value = new Object } }
thread { lock alias { store.value = new Object } }
