//! ThreadSanitizer's annotations, which declare happens-before edges that the compiler cannot see.
//! None is a scheduling point, and none excludes a thread.

use std::ffi::{c_int, c_uint};

use crate::child;
use crate::journal::{Access, Entry};

/// C's numbers for two memory orderings.
const ACQUIRE: c_int = 2;
const RELEASE: c_int = 3;
/// Flags of the mutex annotations.
const READ_LOCK: c_uint = 1 << 3;
const TRY_LOCK_FAILED: c_uint = 1 << 5;
/// Address bits that keep a lock's edges apart from those of an atomic at the same address.
const WRITERS: usize = 1 << 63;
const READERS: usize = 1 << 62;

pub(super) fn find_hook(name: &str) -> Option<*const ()> {
    bind! { name;
        "__tsan_acquire" => hook!(|address| add_edge(address, Access::Load, ACQUIRE)),
        "AnnotateHappensAfter" => hook!(|_, _, address| add_edge(address, Access::Load, ACQUIRE)),
        "__tsan_release" => annotate_release,
        "AnnotateHappensBefore" => hook!(|_, _, address| annotate_release(address)),
        "__tsan_mutex_post_lock" => annotate_lock,
        "__tsan_mutex_pre_unlock" => annotate_unlock,
        "AnnotateRWLockAcquired" => hook!(|_, _, lock, mode| annotate_lock(lock, to_flags(mode))),
        "AnnotateRWLockReleased" => hook!(|_, _, lock, mode| annotate_unlock(lock, to_flags(mode))),
        _ if IGNORED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => hook!(|_| 0),
        "__tsan_init" | "__tsan_flush_memory" | "__tsan_atomic_signal_fence" => hook!(|_| 0),
    }
}

/// The rest of these families only affect ThreadSanitizer's own reports.
const IGNORED_PREFIXES: [&str; 5] =
    ["__tsan_func_", "__tsan_mutex_", "__tsan_external_", "__tsan_ignore_", "Annotate"];

fn add_edge(address: usize, access: Access, order: c_int) -> c_int {
    if let Some(child) = child::get_started().filter(|child| child.host.is_concurrent()) {
        child.send_request(Entry::Atomic { address, access, order, changed: None });
    }
    0
}

/// It stands for a barrier, so it also covers the relaxed update that follows it.
extern "C" fn annotate_release(address: usize) -> c_int {
    child::get_started().map(|child| child.send_request(Entry::Fence(RELEASE)));
    add_edge(address, Access::Update, RELEASE)
}

fn to_flags(is_write: usize) -> c_uint {
    if is_write == 0 { READ_LOCK } else { 0 }
}

extern "C" fn annotate_lock(lock: usize, flags: c_uint) -> c_int {
    if flags & TRY_LOCK_FAILED == 0 {
        order_lock(lock, flags & READ_LOCK != 0);
    }
    0
}

extern "C" fn annotate_unlock(lock: usize, flags: c_uint) -> c_int {
    order_unlock(lock, flags & READ_LOCK != 0);
    0
}

/// Orders the running thread after the earlier holders of `lock`, but no reader after a reader.
pub(super) fn order_lock(lock: usize, is_read: bool) {
    add_edge(lock | WRITERS, Access::Load, ACQUIRE);
    if !is_read {
        add_edge(lock | READERS, Access::Load, ACQUIRE);
    }
}

/// The partner of [`order_lock`].
pub(super) fn order_unlock(lock: usize, is_read: bool) {
    add_edge(lock | if is_read { READERS } else { WRITERS }, Access::Update, RELEASE);
}
