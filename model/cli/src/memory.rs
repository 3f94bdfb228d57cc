//! Makes running out of memory, as under `ulimit -v`, an inconclusive exit and not an abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};

use crate::exit::Exit;

#[global_allocator]
static ALLOCATOR: ExitOnOomAllocator = ExitOnOomAllocator;

struct ExitOnOomAllocator;

// SAFETY: each method passes its arguments to the system's allocator, and returns what that does.
unsafe impl GlobalAlloc for ExitOnOomAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's preconditions are those of `System`.
        exit_if_null(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        exit_if_null(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`, and `memory` came from `System`.
        exit_if_null(unsafe { System.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as in `realloc`.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
fn exit_if_null(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { exit_out_of_memory() } else { memory }
}

/// It must not allocate. Failures are saved and results flushed as they come, so none is lost.
#[cold]
fn exit_out_of_memory() -> ! {
    _ = io::stderr().write_all(b"error: out of memory, so the run is inconclusive\n");
    signal_hook::low_level::exit(Exit::Inconclusive.get_code().into())
}

/// Runs `work`. Stacks are mapped without the allocator, and failing to map one is a panic.
///
/// The hook sees a panic on any thread, but not one in an execution, which the checker silences and
/// only the catch sees.
pub fn run_with_oom_handler<R>(work: impl FnOnce() -> R) -> R {
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let message = panic.to_string();
        if message.contains("OutOfMemory") || message.contains("failed to spawn thread") {
            exit_out_of_memory();
        }
        previous_hook(panic);
    }));
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        match payload.downcast_ref::<String>() {
            Some(message) if message.contains("OutOfMemory") => exit_out_of_memory(),
            Some(message) => eprintln!("error: archeck itself failed: {message}"),
            None => {}
        }
        panic::resume_unwind(payload)
    })
}
