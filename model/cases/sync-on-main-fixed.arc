// The main thread runs the block itself, and only other threads wait for the main queue.
func onMain(work) {
  if on_main { call work } else { sync main work }
}

onMain(block { assert on_main })
thread { onMain(block { assert on_main }) }
