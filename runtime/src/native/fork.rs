//! `fork` copies only the calling thread, so that thread holds every lock across the call.

use std::ops::Deref;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::{abort, lock_all, unlock_all};

/// Makes `fork` on other threads wait until the guard is dropped, so that no child inherits the
/// caller's own locks in a held state. The caller must not use the runtime's objects meanwhile.
pub fn defer_fork() -> MutexGuard<'static, ()> {
    static FORK_LOCK: Mutex<()> = Mutex::new(());
    static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
    register_handlers(&IS_REGISTERED);
    FORK_LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Puts this runtime's handlers ahead of all older ones, unless `is_registered` is set.
///
/// A `Once` could itself be locked in a child, so racing threads each register the handlers.
pub(super) fn register_handlers(is_registered: &AtomicBool) {
    // Pairs with the `Release` below.
    if !is_registered.load(Acquire) {
        // SAFETY: the handlers take no arguments, and may run several times for one `fork`.
        if unsafe { libc::pthread_atfork(Some(lock_all), Some(unlock_all), Some(unlock_all)) } != 0
        {
            abort(format_args!("pthread_atfork failed"));
        }
        is_registered.store(true, Release);
    }
}

/// A `LazyLock` that no child process finds half initialized. Its initializer must not use another
/// `Lazy`, and its first use must not be under one of the runtime's locks.
pub(crate) struct Lazy<T> {
    value: OnceLock<T>,
    initializer: fn() -> T,
}

impl<T> Lazy<T> {
    pub const fn new(initializer: fn() -> T) -> Self {
        Self { value: OnceLock::new(), initializer }
    }

    #[cold]
    #[inline(never)]
    fn initialize(&self) -> &T {
        let _guard = defer_fork();
        self.value.get_or_init(self.initializer)
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.get().unwrap_or_else(|| self.initialize())
    }
}
