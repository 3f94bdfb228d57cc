// A setter that releases first frees the new value when the old one is its only owner.
expect use-after-free

class Node {
  property next: strong nonatomic
}
manual class List {
  property head: retain nonatomic
  dealloc { release self->head }
}
manual func setHead(list, node) {
  if list->head != node {
    release list->head
    retain node
    list->head = node
  }
}
manual func dropFirst(list) { setHead(list, list.head.next) }

strong list = new List
list.head = new Node
list.head.next = new Node
dropFirst(list)
