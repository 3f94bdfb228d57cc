// No handler on another thread can catch what a thread throws.
expect uncaught-exception

try {
  thread { throw }
  join
} catch { }
