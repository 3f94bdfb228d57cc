// The callback empties the cell, which breaks the cycle as long as the callback runs.
class Request {
  property callback: copy nonatomic
}

{
  byref strong r = new Request
  r.callback = block { use r; r = nil }
  call r.callback
}
