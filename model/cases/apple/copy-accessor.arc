// A copy property ignores later changes to its source, and may be set to its own value.
exceptions safe

class Holder {
  property items: copy atomic
}

strong source = mutable_array(new Object)
strong holder = new Holder
holder.items = source
append source, new Object
holder.items = holder.items
assert item(holder.items, 0) == item(source, 0)
try { use item(holder.items, 1); assert nil != nil } catch { }
