// Some class has this property, but not the receiver's.
expect unrecognized-selector

class Person {
  property name: copy nonatomic
}

strong o = new Object
use o.name
