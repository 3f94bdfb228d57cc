// A weak delegate reads nil once it is gone, which mends assign-delegate.
class Manager {
  property delegate: weak nonatomic
}

strong m = new Manager
{
  strong d = new Object
  m.delegate = d
}
use m.delegate
assert m.delegate == nil
