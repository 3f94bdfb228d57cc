// Whoever releases last runs dealloc, so a view that a background block captures can die there.
expect assertion

class View {
  dealloc { assert on_main }
}

{
  strong v = new View
  async global block { use v }
}
