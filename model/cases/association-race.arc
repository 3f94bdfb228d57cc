// A nonatomic association is returned unretained, so a set can free it under the reader.
expect use-after-free

strong owner = new Object
associate owner, key, retain_nonatomic = new Object
thread { use associated(owner, key) }
thread { associate owner, key, retain_nonatomic = nil }
