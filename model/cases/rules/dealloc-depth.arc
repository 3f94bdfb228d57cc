// Releasing the head of a list nests one dealloc for each node.
class Node {
  property next: strong nonatomic
}

strong head
repeat 50 {
  strong node = new Node
  node.next = head
  head = node
}
head = nil
assert depth == 50
assert peak == 50
