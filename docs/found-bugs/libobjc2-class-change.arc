layout arm64
expect divergence
heap quarantine
schedule v1

class A { }

strong a = new Object
associate a, first, retain = new Object
set_class a, A
