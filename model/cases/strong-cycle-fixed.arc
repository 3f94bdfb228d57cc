// The child's link back to its parent is weak, so both die.
class Node {
  property child: strong nonatomic
  property parent: weak nonatomic
}

strong a = new Node
strong b = new Node
a.child = b
b.parent = a
