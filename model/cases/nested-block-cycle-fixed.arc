// The inner block captures the weak variable too.
class View {
  property start: copy nonatomic
  property finish: copy nonatomic
}

strong v = new View
weak weakSelf = v
v.start = block {
  strong strongSelf = weakSelf
  strongSelf.finish = block { use weakSelf }
}
call v.start
