//! Cleanup that continues when a destructor panics or throws.

use std::panic::{self, AssertUnwindSafe};

/// Runs `body`. If it unwinds, runs `remainder` until that returns, and then continues unwinding.
///
/// It uses a drop guard because `catch_unwind` aborts on a C++ or Objective-C exception.
#[inline(always)]
pub(crate) fn finish_on_unwind<R>(body: impl FnOnce() -> R, remainder: impl FnMut()) -> R {
    struct Guard<F: FnMut()>(Option<F>);

    impl<F: FnMut()> Drop for Guard<F> {
        #[inline(always)]
        fn drop(&mut self) {
            // Moving the closure out lets the normal path keep its captures in registers.
            if let Some(remainder) = self.0.take() {
                retry_until_return(remainder);
            }
        }
    }

    let mut guard = Guard(Some(remainder));
    let result = body();
    guard.0 = None;
    result
}

/// Calls `body` again after each panic, which is discarded.
#[cold]
#[inline(never)]
pub(super) fn retry_until_return(mut body: impl FnMut()) {
    while let Err(mut payload) = panic::catch_unwind(AssertUnwindSafe(&mut body)) {
        // A payload's own destructor may panic.
        while let Err(next) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
            payload = next;
        }
    }
}
