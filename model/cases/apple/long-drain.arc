// A drain crosses many pages without nesting its deallocs.
pool {
  repeat 2000 { autorelease new Object }
}
assert peak == 2000
assert depth <= 1
