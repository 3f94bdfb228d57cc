// A copy property stores an immutable array, whatever it was given.
expect mutated-immutable

class Cart {
  property items: copy nonatomic
}

strong cart = new Cart
cart.items = mutable_array(new Object)
append cart.items, new Object
