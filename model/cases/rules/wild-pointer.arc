// A pointer that was never initialized is not nil.
expect wild-pointer

manual o = wild()
if o != nil { release o }
