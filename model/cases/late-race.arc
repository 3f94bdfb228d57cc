// Two racing blocks come after 10,000 others, where random schedules rarely reverse them.
expect over-release

class Person {
  property name: strong nonatomic
  property value: strong atomic
}
global strong person = new Person
person.name = new Object
repeat 10000 { async global block { person.value = new Object } }
repeat 2 { async global block { person.name = new Object } }
