// The assign policy is not weak, so the association outlives its value.
expect use-after-free

strong owner = new Object
associate owner, delegate, assign = new Object
use associated(owner, delegate)
