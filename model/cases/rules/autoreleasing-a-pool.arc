// A pool cannot be autoreleased.
expect uncaught-exception

manual token = push_pool()
autorelease token
