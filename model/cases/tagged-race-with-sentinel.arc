// From iOS 26 a racing strong store can read the store sentinel, even with tagged values.
expect sentinel-read

class Person { property name: strong nonatomic }
strong person = new Person
person.name = string("xyz")
repeat 2 {
  thread { person.name = string("abc") }
}
