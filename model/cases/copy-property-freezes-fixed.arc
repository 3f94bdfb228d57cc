// A strong property keeps the mutable array itself.
class Cart {
  property items: strong nonatomic
}

strong cart = new Cart
cart.items = mutable_array(new Object)
append cart.items, new Object
