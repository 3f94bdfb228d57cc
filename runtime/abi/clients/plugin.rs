//! A plugin with more thread-local storage than the loader reserves for `dlopen`.

use std::cell::Cell;
use std::hint::black_box;

thread_local!(static BUFFER: Cell<[u8; 1 << 16]> = const { Cell::new([0; 1 << 16]) });

#[unsafe(no_mangle)]
extern "C" fn use_runtime() -> i32 {
    BUFFER.with(|buffer| _ = black_box(buffer));
    *first::Strong::new(42)
}
