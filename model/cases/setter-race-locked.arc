// A lock around every access makes a nonatomic property safe.
class Person {
  property name: strong nonatomic
}

strong p = new Person
p.name = string("asdasdefafdfa")
repeat 2 {
  thread { lock guard { p.name = string("asdasdefafdfa") } }
}
