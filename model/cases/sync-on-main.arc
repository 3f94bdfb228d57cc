// The main thread waits for its own queue.
expect deadlock

sync main block { }
