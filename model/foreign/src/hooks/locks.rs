//! Mutexes, spin locks, read-write locks and one-time initialization.
//!
//! No real lock is ever taken. [`Child::holds`] records the holders, and an exclusive holder also
//! takes a lock of the host's, which schedules its waiters and reports deadlocks.

use std::ffi::c_int;
use std::time::Duration;

use super::accesses::validate_access;
use super::annotations::{order_lock, order_unlock};
use super::status::to_c11_status;
use super::time::read_timespec;
use crate::child::{self, Child, Hold, LockKind};
use crate::journal::Entry;

/// The byte offsets of `__kind` in glibc's `pthread_mutex_t` and `mtx_t`, and of `__flags` in its
/// `pthread_rwlock_t`. Static initializers make both part of the ABI.
const MUTEX_KIND_OFFSET: usize = 16;
const RWLOCK_FLAGS_OFFSET: usize = 48;
const PREFER_WRITER_NONRECURSIVE: c_int = 2;

pub(super) fn find_hook(name: &str) -> Option<*const ()> {
    use {Blocking::*, LockKind::*};
    bind! { name;
        "pthread_mutex_lock" => hook!(|it| lock_mutex(it, Forever)),
        "pthread_mutex_trylock" => hook!(|it| lock_mutex(it, Never)),
        "pthread_mutex_timedlock" => hook!(|it, time| lock_mutex(it, to_blocking(time))),
        "pthread_mutex_clocklock" => hook!(|it, _, time| lock_mutex(it, to_blocking(time))),
        "mtx_lock" => hook!(|it| to_c11_status(lock_mutex(it, Forever))),
        "mtx_trylock" => hook!(|it| to_c11_status(lock_mutex(it, Never))),
        "mtx_timedlock" => hook!(|it, time| to_c11_status(lock_mutex(it, to_blocking(time)))),
        "pthread_spin_lock" => hook!(|it| acquire_lock(it, Normal, Forever)),
        "pthread_spin_trylock" => hook!(|it| acquire_lock(it, Normal, Never)),
        "pthread_rwlock_rdlock" => hook!(|it| acquire_lock(it, Read, Forever)),
        "pthread_rwlock_tryrdlock" => hook!(|it| acquire_lock(it, Read, Never)),
        "pthread_rwlock_timedrdlock" => hook!(|it, time| acquire_lock(it, Read, to_blocking(time))),
        "pthread_rwlock_clockrdlock" => {
            hook!(|it, _, time| acquire_lock(it, Read, to_blocking(time)))
        },
        "pthread_rwlock_wrlock" => hook!(|it| acquire_lock(it, Write, Forever)),
        "pthread_rwlock_trywrlock" => hook!(|it| acquire_lock(it, Write, Never)),
        "pthread_rwlock_timedwrlock" => hook!(|it, time| acquire_lock(it, Write, to_blocking(time))),
        "pthread_rwlock_clockwrlock" => {
            hook!(|it, _, time| acquire_lock(it, Write, to_blocking(time)))
        },
        "pthread_mutex_unlock" | "mtx_unlock" | "pthread_spin_unlock" => unlock,
        "pthread_rwlock_unlock" | "__cxa_guard_abort" => unlock,
        "pthread_once" | "call_once" => call_once,
        "__cxa_guard_acquire" => acquire_guard,
        "__cxa_guard_release" => release_guard,
    }
}

/// How long a call waits for a lock or a semaphore.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blocking {
    Never,
    Until(Duration),
    Forever,
}

pub(super) fn to_blocking(deadline: usize) -> Blocking {
    read_timespec(deadline).map_or(Blocking::Forever, Blocking::Until)
}

impl Blocking {
    /// Waits on `address` until `is_ready` returns true, or fails with `EBUSY` or `ETIMEDOUT`.
    pub fn wait_until(self, child: &Child, address: usize, is_ready: impl Fn() -> bool) -> c_int {
        while !is_ready() {
            let deadline = match self {
                Self::Never => {
                    child.record_poll(address);
                    return libc::EBUSY;
                }
                Self::Until(deadline) => Some(deadline),
                Self::Forever => None,
            };
            if child.wait_on(address, deadline) != 0 {
                return libc::ETIMEDOUT;
            }
        }
        0
    }
}

fn read_int(address: usize) -> c_int {
    // SAFETY: the library passes a lock, and `address` is inside it.
    unsafe { (address as *const c_int).read_volatile() }
}

pub(super) fn lock_mutex(mutex: usize, blocking: Blocking) -> c_int {
    let Some(child) = &child::get_started() else { return 0 };
    validate_access(child, mutex, MUTEX_KIND_OFFSET, "locked");
    // The first word stays 0 in an initialized mutex, since it is never really held.
    if read_int(mutex) != 0 {
        child.report_memory_error("locked an uninitialized mutex");
    }
    let kind = match read_int(mutex + MUTEX_KIND_OFFSET) & 3 {
        libc::PTHREAD_MUTEX_RECURSIVE => LockKind::Recursive,
        libc::PTHREAD_MUTEX_ERRORCHECK => LockKind::ErrorCheck,
        _ => LockKind::Normal,
    };
    acquire_lock(mutex, kind, blocking)
}

/// Outside a program there is one thread, and every lock is free.
fn acquire_lock(lock: usize, kind: LockKind, blocking: Blocking) -> c_int {
    use LockKind::*;
    let Some(child) = &child::get_started() else { return 0 };
    // A wild pointer must crash here, as it would in the C library.
    read_int(lock);
    let hold = Hold { thread: child.host.current_thread(), lock, kind };
    let any_hold = |matches: &dyn Fn(&Hold) -> bool| {
        child.holds.borrow().iter().any(|it| it.lock == lock && matches(it))
    };
    let is_available = || {
        let defers_to_writer = kind == Read
            && read_int(lock + RWLOCK_FLAGS_OFFSET) == PREFER_WRITER_NONRECURSIVE
            && child.has_untimed_waiter(lock);
        !defers_to_writer && !any_hold(&|it| kind != Read || it.kind != Read)
    };
    let is_owner = any_hold(&|it| it.thread == hold.thread && it.kind != Read);
    let waits_in_host = blocking == Blocking::Forever && kind != Read;
    if !waits_in_host {
        child.yield_before_access(lock);
    }
    if is_owner && kind == Recursive {
        child.holds.borrow_mut().push(hold);
    } else if is_owner && kind != Normal && blocking != Blocking::Never {
        return libc::EDEADLK;
    } else if waits_in_host {
        child.send_request(Entry::Lock(child.get_lock_number(lock)));
        // Readers hold no lock of the host's, and a successful try may not have taken its own yet.
        while !is_available() {
            child.send_request(Entry::Unlock(child.get_lock_number(lock)));
            child.wait_on(lock, None);
            child.send_request(Entry::Lock(child.get_lock_number(lock)));
        }
        child.holds.borrow_mut().push(hold);
    } else {
        match blocking.wait_until(child, lock, is_available) {
            0 => child.holds.borrow_mut().push(hold),
            error => return error,
        }
        if kind != Read {
            child.send_request(Entry::Lock(child.get_lock_number(lock)));
        }
    }
    validate_access(child, lock, 1, "locked");
    if matches!(kind, Read | Write) {
        order_lock(lock, kind == Read);
    }
    0
}

/// Releases the running thread's newest hold on `lock`. It is not a scheduling point.
pub(super) fn release_lock(child: &Child, lock: usize) {
    validate_access(child, lock, 1, "unlocked");
    let is_own = |it: &Hold| it.thread == child.host.current_thread() && it.lock == lock;
    let mut holds = child.holds.borrow_mut();
    let kind = holds.iter().rposition(is_own).map(|index| holds.remove(index).kind);
    let is_still_held = holds.iter().any(is_own);
    drop(holds);
    let is_read = kind == Some(LockKind::Read);
    if is_read || kind == Some(LockKind::Write) {
        order_unlock(lock, is_read);
    }
    // The host reports an unlock by a thread that has no hold.
    if !is_read && !is_still_held {
        child.send_request(Entry::Unlock(child.get_lock_number(lock)));
    }
    child.wake_waiters(lock, usize::MAX);
}

extern "C" fn unlock(lock: usize) -> c_int {
    if let Some(child) = &child::get_started() {
        release_lock(child, lock);
        child.yield_after_unlock(lock);
    }
    0
}

extern "C" fn call_once(control: *mut libc::pthread_once_t, routine: extern "C" fn()) -> c_int {
    acquire_lock(control as usize, LockKind::Normal, Blocking::Forever);
    // SAFETY: the library's own request, which cannot block while this thread holds the lock.
    let result = unsafe { libc::pthread_once(control, routine) };
    unlock(control as usize);
    result
}

/// The first byte of a C++ static's guard says whether it has been initialized.
extern "C" fn acquire_guard(guard: *mut u8) -> c_int {
    acquire_lock(guard as usize, LockKind::Normal, Blocking::Forever);
    // SAFETY: the library passes a guard.
    let needs_initializing = unsafe { guard.read() } == 0;
    if !needs_initializing {
        unlock(guard as usize);
    }
    needs_initializing.into()
}

extern "C" fn release_guard(guard: *mut u8) {
    // SAFETY: the library passes a guard.
    unsafe { guard.write(1) };
    unlock(guard as usize);
}
