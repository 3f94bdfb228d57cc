// A strong variable and a return copy a stack block, and a parameter does not.
func wrap(inner) {
  assert on_stack(inner)
  return stack_block { assert on_heap(inner); call inner }
}

strong outer
{
  strong o = new Object
  outer = wrap(stack_block { use o })
}
assert on_heap(outer)
call outer
