// A serial queue runs one setter at a time.
class Person {
  property name: strong nonatomic
}

strong p = new Person
repeat 3 {
  async names block { p.name = string("asdasdefafdfa") }
}
