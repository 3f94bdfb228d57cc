// A callback that takes the count back can run only once.
expect over-release

func callback(manual context) { strong listener = bridge_transfer(context) }

manual context = bridge_retained(new Object)
callback(context)
callback(context)
