// An association that a value's dealloc adds to its dying owner is released too.
global unsafe owner

class Clingy {
  dealloc { associate owner, late, retain_nonatomic = new Object }
}

strong o = new Object
owner = o
associate o, early, retain = new Clingy
o = nil
