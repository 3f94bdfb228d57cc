// The setter retains, writes and only then releases.
class Node {
  property next: strong nonatomic
}
manual class List {
  property head: retain nonatomic
  dealloc { release self->head }
}
manual func setHead(list, node) {
  manual old = list->head
  retain node
  list->head = node
  release old
}
manual func dropFirst(list) { setHead(list, list.head.next) }

strong list = new List
list.head = new Node
list.head.next = new Node
dropFirst(list)
