// A value is in the pointer itself, in constant data, on the stack or on the heap.
strong o = new Object
assert tagged(number(10))
assert tagged(date(0))
assert not tagged(number(1.5))
assert constant("text")
assert constant(array())
assert constant(block { })
assert on_stack(stack_block { use o })
assert on_heap(block { use o })
assert on_heap(o)
assert count("text") > 1000000
assert count(nil) == 0
