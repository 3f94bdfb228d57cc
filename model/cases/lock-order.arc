// Two threads take two locks in opposite orders.
expect deadlock

thread { lock a { lock b { } } }
thread { lock b { lock a { } } }
