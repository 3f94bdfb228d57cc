// With reuse, `second` has the address of `first`.
expect assertion

unsafe key
{ strong first = new Object; key = first }
strong second = new Object
assert second != key
