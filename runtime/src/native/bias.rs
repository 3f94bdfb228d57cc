//! What a biased lock needs: a token for each thread, and an asymmetric fence.

use std::sync::atomic::AtomicBool;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use super::{STRIPES, abort, is_enabled};
use crate::LockName;

/// Identifies a thread, and has a flag for each lock that the thread holds by its bias.
///
/// A lock may point to a token after its thread has exited, so tokens are reused and never freed.
#[repr(align(64))]
pub(super) struct BiasToken([AtomicBool; 1 << u8::BITS]);

static UNUSED_TOKENS: Mutex<Vec<&'static BiasToken>> = Mutex::new(Vec::new());

pub(super) fn lock_unused_tokens() -> MutexGuard<'static, Vec<&'static BiasToken>> {
    UNUSED_TOKENS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The index of a lock's flag in every token.
pub(super) const fn get_lock_index(name: LockName) -> u8 {
    const { assert!(2 * STRIPES <= u8::MAX as usize) };
    match name {
        LockName::SideTable(stripe) => stripe,
        LockName::Property(stripe) => STRIPES as u8 + stripe,
        LockName::Associations => 2 * STRIPES as u8,
    }
}

impl BiasToken {
    pub fn acquire() -> &'static Self {
        let unused = lock_unused_tokens().pop();
        let new = || Self(std::array::from_fn(|_| AtomicBool::new(false)));
        unused.unwrap_or_else(|| Box::leak(Box::new(new())))
    }

    /// The next thread to acquire the token inherits its biases, ordered by this mutex.
    pub fn recycle(&'static self) {
        lock_unused_tokens().push(self);
    }

    #[inline(always)]
    pub fn get_flag(&self, lock_index: u8) -> &AtomicBool {
        &self.0[usize::from(lock_index)]
    }
}

const PRIVATE_EXPEDITED: i32 = 1 << 3;
const REGISTER_PRIVATE_EXPEDITED: i32 = 1 << 4;

/// Whether [`fence_all_threads`] works here, and is enabled. It is initialized under one of the
/// runtime's locks, and so never during a `fork`.
pub(super) static IS_AVAILABLE: LazyLock<bool> = LazyLock::new(|| {
    !is_enabled("ARCHECK_PLAIN_LOCKS")
        && membarrier(REGISTER_PRIVATE_EXPEDITED)
        && membarrier(PRIVATE_EXPEDITED)
});

/// Has every thread of the process run a full fence, so that theirs can be compiler fences.
pub(super) fn fence_all_threads() {
    if !membarrier(PRIVATE_EXPEDITED) {
        abort(format_args!("membarrier has stopped working; set ARCHECK_PLAIN_LOCKS=1"));
    }
}

#[cfg(target_os = "linux")]
fn membarrier(command: i32) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

#[cfg(not(target_os = "linux"))]
fn membarrier(_command: i32) -> bool {
    false
}
