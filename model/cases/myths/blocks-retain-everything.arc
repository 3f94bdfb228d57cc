// A block does not retain a byref variable's object in code without ARC.
byref manual o = new Object
strong b = block { use o }
assert count(o) == 1
release o
