//! Condition variables, semaphores and futexes.

use std::ffi::{c_int, c_long};

use libc::sem_t;

use super::accesses::validate_access;
use super::annotations::{order_lock, order_unlock};
use super::locks::{Blocking, lock_mutex, release_lock, to_blocking};
use super::status::{fail_with_errno, to_c11_status};
use super::time::{read_timespec, yield_thread};
use crate::child;
use crate::journal::Entry;

pub(super) fn find_hook(name: &str) -> Option<*const ()> {
    bind! { name;
        "pthread_cond_wait" | "cnd_wait" => hook!(|it, mutex| wait_condition(it, mutex, 0)),
        "pthread_cond_timedwait" => wait_condition,
        "pthread_cond_clockwait" => hook!(|it, mutex, _, time| wait_condition(it, mutex, time)),
        "cnd_timedwait" => hook!(|it, mutex, time| to_c11_status(wait_condition(it, mutex, time))),
        "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE" => wait_cxx_condition,
        "pthread_cond_signal" | "cnd_signal" => notify_condition::<1>,
        "_ZNSt18condition_variable10notify_oneEv" => notify_condition::<1>,
        "pthread_cond_broadcast" | "cnd_broadcast" => notify_condition::<{ usize::MAX }>,
        "_ZNSt18condition_variable10notify_allEv" => notify_condition::<{ usize::MAX }>,
        "sem_wait" => hook!(|it| wait_semaphore(it, Blocking::Forever)),
        "sem_trywait" => hook!(|it| wait_semaphore(it, Blocking::Never)),
        "sem_timedwait" => hook!(|it, time| wait_semaphore(it, to_blocking(time))),
        "sem_clockwait" => hook!(|it, _, time| wait_semaphore(it, to_blocking(time))),
        "sem_post" => post_semaphore,
        "syscall" => syscall,
    }
}

extern "C" fn wait_condition(condition: usize, mutex: usize, deadline: usize) -> c_int {
    let Some(child) = &child::get_started() else { return 0 };
    validate_access(child, condition, 1, "waited on");
    release_lock(child, mutex);
    let status = child.wait_on(condition, read_timespec(deadline));
    lock_mutex(mutex, Blocking::Forever);
    status
}

/// A `std::unique_lock` starts with the address of its mutex.
extern "C" fn wait_cxx_condition(condition: usize, mutex: &usize) {
    wait_condition(condition, *mutex, 0);
}

extern "C" fn notify_condition<const MAX_COUNT: usize>(condition: usize) -> c_int {
    if let Some(child) = &child::get_started() {
        validate_access(child, condition, 1, "signalled");
        child.record_progress();
        child.wake_waiters(condition, MAX_COUNT);
    }
    0
}

/// The count stays in the real semaphore, which is only ever tried.
fn wait_semaphore(address: usize, blocking: Blocking) -> c_int {
    // SAFETY: the library passes a semaphore.
    let try_wait = || unsafe { libc::sem_trywait(address as *mut sem_t) };
    let Some(child) = &child::get_started() else { return try_wait() };
    child.yield_before_access(address);
    let decrement = || {
        validate_access(child, address, size_of::<sem_t>(), "waited on");
        try_wait() == 0
    };
    match blocking.wait_until(child, address, decrement) {
        0 => order_lock(address, false),
        libc::EBUSY => return fail_with_errno(libc::EAGAIN, -1),
        error => return fail_with_errno(error, -1),
    }
    0
}

extern "C" fn post_semaphore(address: usize) -> c_int {
    // SAFETY: the library passes a semaphore.
    let post = || unsafe { libc::sem_post(address as *mut sem_t) };
    let Some(child) = &child::get_started() else { return post() };
    child.yield_before_access(address);
    validate_access(child, address, size_of::<sem_t>(), "posted to");
    let result = post();
    order_unlock(address, false);
    child.record_progress();
    child.wake_waiters(address, usize::MAX);
    child.yield_after_unlock(address);
    result
}

extern "C" fn syscall(
    number: c_long,
    address: usize,
    operation: usize,
    value: usize,
    timeout: usize,
    second_address: usize,
    bitset: usize,
) -> c_long {
    use libc::{FUTEX_WAIT, FUTEX_WAIT_BITSET, FUTEX_WAKE, FUTEX_WAKE_BITSET};
    match (child::get_started(), number, operation as c_int & libc::FUTEX_CMD_MASK) {
        (Some(child), libc::SYS_futex, command @ (FUTEX_WAIT | FUTEX_WAIT_BITSET)) => {
            child.yield_before_access(address);
            // SAFETY: the library passes a futex word.
            if unsafe { (address as *const u32).read_volatile() } != value as u32 {
                return fail_with_errno(libc::EAGAIN, -1);
            }
            let origin = if command == FUTEX_WAIT { child.clock.get() } else { Default::default() };
            let deadline = read_timespec(timeout).map(|time| origin.saturating_add(time));
            match child.wait_on(address, deadline) {
                0 => 0,
                error => fail_with_errno(error, -1),
            }
        }
        (Some(child), libc::SYS_futex, command @ (FUTEX_WAKE | FUTEX_WAKE_BITSET)) => {
            // The waiters' bitsets are not recorded, so those that do not match wake spuriously.
            let matches_all = command == FUTEX_WAKE || bitset as u32 == u32::MAX;
            let max_count = if matches_all { (value as u32).max(1) } else { u32::MAX };
            child.record_progress();
            child.wake_waiters(address, max_count as usize) as c_long
        }
        (Some(child), libc::SYS_futex, _) => {
            child.end_execution(Entry::Unmodelled("a futex operation other than wait and wake"))
        }
        (Some(_), libc::SYS_sched_yield, _) => yield_thread().into(),
        // SAFETY: the library's own request.
        _ => unsafe {
            libc::syscall(number, address, operation, value, timeout, second_address, bitset)
        },
    }
}
