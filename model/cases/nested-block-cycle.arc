// An inner block that captures the strong half of the dance brings the cycle back.
expect leak

class View {
  property start: copy nonatomic
  property finish: copy nonatomic
}

strong v = new View
weak weakSelf = v
v.start = block {
  strong strongSelf = weakSelf
  strongSelf.finish = block { use strongSelf }
}
call v.start
