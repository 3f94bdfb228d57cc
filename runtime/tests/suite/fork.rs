//! `fork` while other threads use the runtime.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

const TIMEOUT_SECONDS: u32 = 20;

/// Runs `operation` in `fork_count` child processes, while two threads of the parent repeat it.
pub fn assert_fork_safe(fork_count: usize, operation: impl Fn() + Sync) {
    let is_done = AtomicBool::new(false);
    // SAFETY: the child runs only `operation` and then exits, and `status` is writable.
    let run_child = |_| unsafe {
        let (child, mut status) = (libc::fork(), -1);
        if child == 0 {
            libc::alarm(TIMEOUT_SECONDS);
            libc::_exit(panic::catch_unwind(AssertUnwindSafe(&operation)).is_err().into());
        }
        libc::waitpid(child, &mut status, 0);
        status
    };
    let failure = thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    operation()
                }
            });
        }
        let failure = (0..fork_count).map(run_child).find(|&status| status != 0);
        is_done.store(true, Relaxed);
        failure
    });
    assert_eq!(failure, None, "the wait status of a child");
}
