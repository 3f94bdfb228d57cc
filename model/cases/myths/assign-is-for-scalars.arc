// An assign property can hold an object, which it neither counts nor zeroes.
class Manager {
  property delegate: assign nonatomic
}

strong m = new Manager
strong d = new Object
m.delegate = d
assert count(d) == 1
d = nil
assert freed(m.delegate)
