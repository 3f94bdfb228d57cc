// A factory that forgets to autorelease returns a count that no caller will release.
expect leak

manual func thing() { return new Object }

strong a = thing()
