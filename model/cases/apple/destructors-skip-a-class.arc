// Each class's properties end once, even across a middle class that has none.
class Root {
  property low: strong nonatomic
}
class Middle: Root { }
class Leaf: Middle {
  property high: strong nonatomic
}

strong member = new Object
strong o = new Leaf
o.low = member
o.high = member
assert isa(o, has_cxx_dtor) == 1
assert isa(member, has_cxx_dtor) == 0
o = nil
assert count(member) == 1
