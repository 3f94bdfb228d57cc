// With the textbook setter, written without ARC, both threads release the same old string.
expect over-release

manual class Person {
  property name: retain nonatomic
  dealloc { release self->name }
}
manual func setName(person, name) {
  if person->name != name {
    release person->name
    retain name
    person->name = name
  }
}

strong p = new Person
setName(p, string("asdasdefafdfa"))
repeat 2 {
  thread { setName(p, string("asdasdefafdfa")) }
}
