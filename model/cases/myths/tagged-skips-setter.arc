// The setter does run for a tagged string, and releases the old value as ever.
class Person {
  property name: strong nonatomic
}

strong p = new Person
p.name = string("a name that is too long to tag")
unsafe old = p.name
p.name = string("abc")
assert tagged(p.name)
assert freed(old)
