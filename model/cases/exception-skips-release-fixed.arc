// With exception-safe ARC, unwinding releases strong locals.
exceptions safe

try {
  strong o = new Object
  throw
} catch { }
