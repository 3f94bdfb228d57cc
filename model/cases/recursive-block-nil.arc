// A block that names its own variable captures it before the assignment, while it is still nil.
expect nil-block-call

strong retry = block { call retry }
call retry
