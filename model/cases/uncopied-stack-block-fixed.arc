// A copy property moves the block to the heap before its scope ends.
class View {
  property handler: copy atomic
}

strong v = new View
{
  strong x = new Object
  v.handler = stack_block { use x }
}
call v.handler
