//! A lock for critical sections of a few dozen instructions.
//!
//! Waiters back off and then sleep, so no wakeup is needed. That makes unlocking a plain
//! store, and an uncontended section one atomic operation where a futex needs two.
//!
//! A thread that takes a lock many times in a row is given its bias, and then needs no atomic
//! operation at all. It sets a flag in its token, and checks that the bias is still its own.
//! Any other thread takes the plain lock, clears the bias, and waits for that flag to clear. This
//! is Dekker's protocol, with both fences issued by the thread that revokes.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, compiler_fence};
use std::time::Duration;
use std::{hint, ptr};

use super::STRIPES;
use super::bias::{self, BiasToken};
use super::thread::{self, Thread};
use crate::LockName;

/// A revocation takes microseconds, which this many consecutive acquisitions amortize.
const BIAS_THRESHOLD: u32 = 4096;

/// Aligned to a cache line, so that stripes do not contend.
#[repr(C, align(64))]
pub struct Lock<T> {
    raw: RawLock,
    value: UnsafeCell<T>,
}

struct RawLock {
    /// The token with the bias, or null. It changes only under `held`.
    bias_owner: AtomicPtr<BiasToken>,
    held: AtomicBool,
    lock_index: u8,
    /// The thread that last took `held`, and how many times in a row. Guarded by `held`.
    last_owner: UnsafeCell<(usize, u32)>,
}

// SAFETY: only the thread with the guard reaches the value, and only one with `held` the counter.
unsafe impl<T: Send> Sync for Lock<T> {}

pub struct Guard<'a, T> {
    value: &'a UnsafeCell<T>,
    /// `held`, or the flag in this thread's token.
    flag: &'a AtomicBool,
}

impl<T> Lock<T> {
    /// No two locks that a thread holds at once may have the same name.
    pub(super) const fn new(name: LockName, value: T) -> Self {
        let raw = RawLock {
            bias_owner: AtomicPtr::new(ptr::null_mut()),
            held: AtomicBool::new(false),
            lock_index: bias::get_lock_index(name),
            last_owner: UnsafeCell::new((0, 0)),
        };
        Self { raw, value: UnsafeCell::new(value) }
    }

    pub(super) const fn set_name(&mut self, name: LockName) {
        self.raw.lock_index = bias::get_lock_index(name);
    }

    #[inline(always)]
    pub(super) fn lock(&self) -> Guard<'_, T> {
        let flag = self.raw.try_lock_biased().unwrap_or_else(|| self.raw.lock_unbiased());
        Guard { value: &self.value, flag }
    }
}

/// An array, so that a stripe's address is a constant plus its index.
pub struct Stripes<T>(pub(super) [Lock<T>; STRIPES]);

impl<T> Deref for Stripes<T> {
    type Target = [Lock<T>];

    #[inline(always)]
    fn deref(&self) -> &[Lock<T>] {
        &self.0
    }
}

impl<T> FromIterator<Lock<T>> for Stripes<T> {
    fn from_iter<I: IntoIterator<Item = Lock<T>>>(locks: I) -> Self {
        let mut locks = locks.into_iter();
        Self(std::array::from_fn(|_| locks.next().expect("one lock for each stripe")))
    }
}

impl RawLock {
    #[inline(always)]
    fn try_lock_biased(&self) -> Option<&AtomicBool> {
        let token = thread::get_cached().bias_token.get()?;
        let flag = token.get_flag(self.lock_index);
        flag.store(true, Relaxed);
        // Pairs with `fence_all_threads`: the revoker sees the flag, or this sees the revocation.
        compiler_fence(SeqCst);
        // `Acquire` keeps the section's accesses after the check.
        if ptr::eq(self.bias_owner.load(Acquire), token) {
            return Some(flag);
        }
        // A revoker may be waiting, and must see this thread's last section.
        flag.store(false, Release);
        None
    }

    #[inline(never)]
    extern "C" fn lock_unbiased(&self) -> &AtomicBool {
        let thread = thread::get_current();
        // Pairs with the `Release` in the guard's drop.
        if self.held.swap(true, Acquire) {
            wait_until(|| !self.held.load(Relaxed) && !self.held.swap(true, Acquire));
        }
        // SAFETY: tokens are never freed.
        if let Some(bias_owner) = unsafe { self.bias_owner.load(Relaxed).as_ref() } {
            self.revoke_bias(bias_owner);
        }
        // SAFETY: this thread has `held`.
        let (last, length) = unsafe { &mut *self.last_owner.get() };
        *length = if *last == ptr::from_ref(thread).addr() { length.wrapping_add(1) } else { 1 };
        *last = ptr::from_ref(thread).addr();
        if *length == BIAS_THRESHOLD {
            self.grant_bias(thread);
        }
        &self.held
    }

    #[cold]
    fn revoke_bias(&self, bias_owner: &BiasToken) {
        self.bias_owner.store(ptr::null_mut(), Relaxed);
        bias::fence_all_threads();
        // Pairs with the `Release` in the guard's drop.
        let is_unlocked = || !bias_owner.get_flag(self.lock_index).load(Acquire);
        if !is_unlocked() {
            wait_until(is_unlocked);
        }
    }

    #[cold]
    fn grant_bias(&self, thread: &Thread) {
        if *bias::IS_AVAILABLE {
            let token = thread.bias_token.get().unwrap_or_else(BiasToken::acquire);
            thread.bias_token.set(Some(token));
            self.bias_owner.store(ptr::from_ref(token).cast_mut(), Relaxed);
        }
    }
}

#[cold]
#[inline(never)]
fn wait_until(is_done: impl Fn() -> bool) {
    for round in 0_u64.. {
        match round {
            0..6 => (0..16 << round).for_each(|_| hint::spin_loop()),
            6..10 => std::thread::yield_now(),
            // Sleeping lets a holder of lower priority run, which yielding may not.
            _ => std::thread::sleep(Duration::from_micros(50)),
        }
        if is_done() {
            return;
        }
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: this guard holds the lock.
        unsafe { &*self.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard holds the lock.
        unsafe { &mut *self.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.flag.store(false, Release);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::native::RUNTIME;
    use crate::native::child::run_in_child;

    fn acquire_bias<T>(lock: &Lock<T>) {
        (0..BIAS_THRESHOLD).for_each(|_| drop(lock.lock()));
    }

    /// Holds the lock for long enough that another thread goes through every stage of waiting.
    fn assert_mutual_exclusion(lock: &Lock<bool>) {
        let (mut is_finished, has_started) = (lock.lock(), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                has_started.store(true, Relaxed);
                let is_finished = lock.lock();
                assert!(*is_finished && lock.raw.held.load(Relaxed));
            });
            while !has_started.load(Relaxed) {
                std::thread::yield_now();
            }
            std::thread::sleep(Duration::from_millis(20));
            *is_finished = true;
            drop(is_finished);
        });
    }

    #[test]
    fn a_waiter_gets_the_lock_only_when_its_holder_unlocks() {
        assert_mutual_exclusion(&Lock::new(LockName::Associations, false));
    }

    #[test]
    fn a_revoker_gets_the_lock_only_when_the_bias_owner_unlocks() {
        let lock = Lock::new(LockName::Associations, false);
        acquire_bias(&lock);
        assert_mutual_exclusion(&lock);
    }

    #[test]
    fn the_bias_owner_skips_the_unbiased_lock() {
        let lock = Lock::new(LockName::Associations, ());
        acquire_bias(&lock);
        let _guard = lock.lock();
        assert_eq!(lock.raw.held.load(Relaxed), !*bias::IS_AVAILABLE);
    }

    #[test]
    fn each_of_the_runtimes_locks_has_its_own_index_in_a_bias_token() {
        let mut indexes = BTreeSet::from([RUNTIME.associations.raw.lock_index]);
        indexes.extend(RUNTIME.side_tables.iter().map(|lock| lock.raw.lock_index));
        indexes.extend(RUNTIME.property_locks.iter().map(|lock| lock.raw.lock_index));
        assert_eq!(indexes.len(), 2 * STRIPES + 1);
    }

    #[test]
    fn the_bias_token_of_an_exited_thread_is_reused() {
        let acquire_token = || {
            acquire_bias(&Lock::new(LockName::Associations, ()));
            thread::get_current().bias_token.get().map(|token| ptr::from_ref(token).addr())
        };
        let run_on_new_thread = || std::thread::spawn(acquire_token).join().unwrap();
        run_in_child(&[], || {
            let token = run_on_new_thread();
            assert_eq!((token.is_some(), token), (*bias::IS_AVAILABLE, run_on_new_thread()));
        });
    }

    #[test]
    fn no_update_is_lost_while_the_bias_is_granted_and_revoked() {
        const BURST: u64 = 2 * BIAS_THRESHOLD as u64;
        let lock = Lock::new(LockName::Associations, 0_u64);
        let bursts = if std::env::var_os("ARCHECK_BRIEF_TESTS").is_some() { 4 } else { 200 };
        let add_one = || {
            let mut guard = lock.lock();
            *guard = hint::black_box(*guard) + 1;
        };
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    for _ in 0..bursts {
                        (0..BURST).for_each(|_| add_one());
                        std::thread::sleep(Duration::from_micros(20));
                    }
                });
            }
        });
        assert_eq!(*lock.lock(), 3 * bursts * BURST);
    }

    #[test]
    fn a_repeated_locker_gets_the_bias_and_another_thread_revokes_it() {
        let lock = Lock::new(LockName::Associations, ());
        let is_biased = || !lock.raw.bias_owner.load(Relaxed).is_null();
        acquire_bias(&lock);
        assert_eq!(is_biased(), *bias::IS_AVAILABLE);
        std::thread::scope(|scope| _ = scope.spawn(|| drop(lock.lock())));
        assert!(!is_biased());
    }
}
