// A scalar is copied into a block unless it is byref, and is never counted.
class Person {
  property age: scalar nonatomic
}

scalar copied = 1
byref scalar shared = 1
strong p = new Person
strong b = block { p.age = copied + shared; shared = 0 }
copied = 10
shared = 20
call b
assert p.age == 21
assert shared == 0
