// A change from a packed to a raw isa loses none of the counts that race with it.
layout tiny

class Raw counts table { }

global manual o = new Object
repeat 3 { retain o }
thread { retain o; release o; release o }
thread { set_class o, Raw }
join
assert count(o) == 3
repeat 3 { release o }
