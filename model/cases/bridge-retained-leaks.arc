// A count handed to C as a callback's context is lost if the callback only casts it back.
expect leak

func callback(manual context) { strong listener = context; use listener }

manual context = bridge_retained(new Object)
callback(context)
