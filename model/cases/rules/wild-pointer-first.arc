// The thread can fail before `use wild()` does.
expect over-release

thread { manual object = new Object; release object; release object }
use wild()
