// Each read of a weak variable is a new load, so it can turn nil after the check.
expect nil-block-call

class Download {
  property done: copy nonatomic
}

strong download = new Download
download.done = block { }
weak weakSelf = download
async global block {
  if weakSelf != nil { call weakSelf.done }
}
download = nil
