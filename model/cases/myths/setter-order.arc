// A synthesized setter retains and writes before it releases, as the old value's dealloc can see.
class Node {
  property next: strong nonatomic
  dealloc { assert list->head != self }
}
class List {
  property head: strong nonatomic
}

global strong list = new List
list.head = new Node
list.head.next = new Node
list.head = list->head->next
assert live(list.head)
