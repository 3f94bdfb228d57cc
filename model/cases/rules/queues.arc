// A serial queue keeps its order, sync waits its turn, and the main queue runs when main serves it.
global scalar step

async work block { assert step == 0; assert not on_main; step = 1 }
async work block { assert step == 1; step = 2 }
sync work block { assert step == 2; assert on_main }
async main block { assert on_main; step = 3 }
assert step == 2
runloop
assert step == 3
