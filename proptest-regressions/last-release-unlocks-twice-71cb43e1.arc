layout tiny
expect divergence
fault last-release-unlocks-twice
heap quarantine
schedule v1 0.7!

strong a = new Object
repeat 3 { retain a }
thread { release a }
repeat 2 { release a }
