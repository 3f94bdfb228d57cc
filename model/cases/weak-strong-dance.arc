// One load into a strong variable keeps the object for the whole block, which mends weak-checked-twice.
class Download {
  property done: copy nonatomic
}

strong download = new Download
download.done = block { }
weak weakSelf = download
async global block {
  strong strongSelf = weakSelf
  if strongSelf != nil { call strongSelf.done }
}
download = nil
