// A mutable copy stays mutable, whatever variable holds it.
strong fixed = array(new Object)
strong held = mutable_copy(fixed)
append held, new Object
assert item(held, 1) != nil
