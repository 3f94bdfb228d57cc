// A weak cell lets a block call itself without owning itself.
byref scalar tries = 0
byref weak again
strong retry = block {
  tries = tries + 1
  if tries < 3 { call again }
}
again = retry
call retry
assert tries == 3
