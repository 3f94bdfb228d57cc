// The callback borrows its context, and the count is taken back once at the end.
func callback(manual context) { strong listener = context; use listener }

manual context = bridge_retained(new Object)
repeat 2 { callback(context) }
use bridge_transfer(context)
assert freed(context)
