// The view is a weak capture that only the main queue ever loads.
class View {
  dealloc { assert on_main }
}

strong v = new View
byref weak weakView = v
async global block {
  async main block { use weakView }
}
v = nil
