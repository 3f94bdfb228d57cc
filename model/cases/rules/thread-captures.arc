// A thread owns its strong captures, loads its weak ones and shares its byref ones.
byref strong result
{
  strong o = new Object
  weak w = o
  thread { assert w == o; result = o }
}
join
assert count(result) == 1
