//! The library's thread-local destructors, which must run before the judge sees the thread exit.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::child::{self, Child, Destructor};
use crate::journal::Entry;

type Key = (libc::pthread_key_t, Option<Destructor>);

/// How often POSIX iterates over the keys, since a destructor may set them again.
const DESTRUCTOR_ITERATIONS: usize = 4;

fn lock_keys() -> MutexGuard<'static, Vec<Key>> {
    static KEYS: Mutex<Vec<Key>> = Mutex::new(Vec::new());
    KEYS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn key_count() -> usize {
    lock_keys().len()
}

/// Deletes the keys that were created after there were `count`.
pub(crate) fn delete_keys_from(count: usize) {
    let newer: Vec<_> = lock_keys().iter().skip(count).map(|&(key, _)| key).collect();
    newer.into_iter().for_each(|key| _ = delete_key(key));
}

pub(super) fn find_hook(name: &str) -> Option<*const ()> {
    bind! { name;
        "pthread_key_create" | "tss_create" => create_key,
        "pthread_key_delete" | "tss_delete" => delete_key,
        "__cxa_thread_atexit" | "__cxa_thread_atexit_impl" => at_thread_exit,
        // The library never ran a program in the process that would call these.
        "__cxa_atexit" | "atexit" => hook!(|_| 0),
        "pthread_create" | "thrd_create" => create_thread,
        _ if name.starts_with("_ZNSt6thread15_M_start_thread") => create_thread,
    }
}

extern "C" fn create_key(key: &mut libc::pthread_key_t, destructor: Option<Destructor>) -> c_int {
    // SAFETY: `key` is writable.
    let result = unsafe { libc::pthread_key_create(key, None) };
    lock_keys().extend((result == 0).then_some((*key, destructor)));
    result
}

extern "C" fn delete_key(key: libc::pthread_key_t) -> c_int {
    lock_keys().retain(|(known, _)| *known != key);
    // SAFETY: the library's own request.
    unsafe { libc::pthread_key_delete(key) }
}

extern "C" fn at_thread_exit(destructor: Destructor, variable: *mut c_void) -> c_int {
    if let Some(child) = child::get_current() {
        child.destructors.borrow_mut().push((child.host.current_thread(), destructor, variable));
    }
    0
}

/// How many threads libraries have tried to start as they loaded. It guards no data.
static REFUSED_THREAD_COUNT: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn refused_thread_count() -> usize {
    REFUSED_THREAD_COUNT.load(Relaxed)
}

/// A thread of the library's own would run outside the scheduler.
extern "C" fn create_thread() -> c_int {
    if let Some(child) = child::get_current() {
        child.end_execution(Entry::Unmodelled("pthread_create"));
    }
    REFUSED_THREAD_COUNT.fetch_add(1, Relaxed);
    libc::EAGAIN
}

/// Runs the running thread's destructors, as the C library would at its exit.
pub(crate) fn run_destructors(child: &Child) {
    let pop_newest = || {
        let mut destructors = child.destructors.borrow_mut();
        let index = destructors.iter().rposition(|it| it.0 == child.host.current_thread())?;
        Some(destructors.remove(index))
    };
    while let Some((_, destructor, variable)) = pop_newest() {
        destructor(variable);
    }
    for _ in 0..DESTRUCTOR_ITERATIONS {
        let keys = lock_keys().clone();
        for (key, destructor) in keys {
            // SAFETY: the key is live, and its value is this thread's.
            let value = unsafe { libc::pthread_getspecific(key) };
            if let Some(destructor) = destructor.filter(|_| !value.is_null()) {
                // SAFETY: as above.
                unsafe { libc::pthread_setspecific(key, ptr::null()) };
                destructor(value);
            }
        }
    }
}
