layout x86_64
expect divergence
fault class-change-drops-associations
heap quarantine
schedule v1

class A { }

strong a = new Object
associate a, first, retain = new Object
set_class a, A
