// Weak slots may be destroyed while another thread frees their object.
layout tiny

manual o = new Object
{
  weak a = o
  weak b = o
  weak c = o
  thread { release o }
}
join
assert freed(o)
