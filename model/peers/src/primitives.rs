//! What the runtime needs from another checker.

use std::ops::DerefMut;
use std::sync::atomic::Ordering;

/// A checker's atomics, mutexes and threads.
#[allow(missing_docs, reason = "each is the standard library's item of the same name")]
pub trait Primitives: 'static {
    type Atomic;
    type Mutex<T: 'static>;
    type Guard<'a, T: 'static>: DerefMut<Target = T>;

    fn atomic(bits: u64) -> Self::Atomic;
    fn load(word: &Self::Atomic, order: Ordering) -> u64;
    fn store(word: &Self::Atomic, bits: u64, order: Ordering);
    fn compare_exchange(
        word: &Self::Atomic,
        old: u64,
        new: u64,
        order: Ordering,
    ) -> Result<u64, u64>;
    fn fence(order: Ordering);
    fn mutex<T>(value: T) -> Self::Mutex<T>;
    fn lock<T>(mutex: &Self::Mutex<T>) -> Self::Guard<'_, T>;
    /// Starts a thread, and returns what joins it.
    fn spawn(body: impl FnOnce() + Send + 'static) -> impl FnOnce();
}

macro_rules! primitives {
    ($name:ident, $checker:ident) => {
        #[doc = concat!("The primitives of ", stringify!($checker), ".")]
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Primitives for $name {
            type Atomic = $checker::sync::atomic::AtomicU64;
            type Mutex<T: 'static> = $checker::sync::Mutex<T>;
            type Guard<'a, T: 'static> = $checker::sync::MutexGuard<'a, T>;

            fn atomic(bits: u64) -> Self::Atomic {
                Self::Atomic::new(bits)
            }

            fn load(word: &Self::Atomic, order: Ordering) -> u64 {
                word.load(order)
            }

            fn store(word: &Self::Atomic, bits: u64, order: Ordering) {
                word.store(bits, order);
            }

            fn compare_exchange(
                word: &Self::Atomic,
                old: u64,
                new: u64,
                order: Ordering,
            ) -> Result<u64, u64> {
                word.compare_exchange(old, new, order, Ordering::Relaxed)
            }

            fn fence(order: Ordering) {
                $checker::sync::atomic::fence(order);
            }

            fn mutex<T: 'static>(value: T) -> Self::Mutex<T> {
                Self::Mutex::new(value)
            }

            fn lock<T: 'static>(mutex: &Self::Mutex<T>) -> Self::Guard<'_, T> {
                mutex.lock().expect("no thread panicked")
            }

            fn spawn(body: impl FnOnce() + Send + 'static) -> impl FnOnce() {
                let thread = $checker::thread::spawn(body);
                || thread.join().expect("no thread panicked")
            }
        }
    };
}

primitives!(Shuttle, shuttle);
#[cfg(feature = "loom")]
primitives!(Loom, loom);
