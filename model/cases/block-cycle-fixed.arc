// The block captures its owner weakly, so the owner can die.
class View {
  property handler: copy nonatomic
}

strong v = new View
weak weakView = v
v.handler = block { use weakView }
call v.handler
