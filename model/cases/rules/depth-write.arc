// The thread can read `depth` before the dealloc of an object that it never sees.
expect assertion

thread { assert depth == 1 }
{ strong object = new Object }
