// By default an exception skips the release of a strong local.
expect leak

try {
  strong o = new Object
  throw
} catch { }
