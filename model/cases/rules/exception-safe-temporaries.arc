// Under exceptions safe, unwinding also releases temporaries, parameters and a literal's captures.
exceptions safe

func fail(a, b) {
  byref strong cell = a
  strong copied = block { use cell }
  call b
}

strong o = new Object
try {
  use array(new Object, fail(new Object, stack_block { use o; throw }))
} catch { assert count(o) == 1 }
