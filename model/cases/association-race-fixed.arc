// An atomic policy retains the value under the lock.
strong owner = new Object
associate owner, key, retain = new Object
thread { use associated(owner, key) }
thread { associate owner, key, retain = nil }
