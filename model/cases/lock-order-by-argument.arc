// A lock belongs to the object, not to the variable's name.
expect deadlock

func transfer(source, destination) {
  lock source { lock destination { use destination } }
}
global strong first = new Object
global strong second = new Object
thread { transfer(first, second) }
thread { transfer(second, first) }
