//! Objects of the Rust API that reach another copy of the runtime, such as `libarcheck_abi.so`.
//!
//! Any copy may update an inline count. The rest goes to the creator, through the object's class:
//! its `dealloc`, and the [`Exports`] for the side count. A copy that enters the object in its own
//! weak or association tables first gives it an `Observer`, which clears them before the free.

use std::ptr;
use std::sync::atomic::AtomicBool;

use super::typed::{self, EXPORTS, Exports};
use super::{RUNTIME, fork, thread};
use crate::{CountRequest, Id, Platform};

/// The exports of the copy that created `object`, if that is another.
#[inline(always)]
fn find_foreign_creator(object: Id) -> Option<&'static Exports> {
    // SAFETY: every caller passes an object.
    unsafe { typed::get_exports(object) }.filter(|&exports| !ptr::eq(exports, &EXPORTS))
}

pub(super) fn forward_count_request(object: Id, request: CountRequest) -> Option<u64> {
    find_foreign_creator(object).map(|creator| {
        order_fork_handlers();
        (creator.count)(object, request)
    })
}

/// A retain under this copy's lock may take the creator's, so `fork` must take this copy's first.
fn order_fork_handlers() {
    static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
    fork::register_handlers(&IS_REGISTERED);
}

/// Lets this runtime form weak references to `value`, and associate objects with it, even if the
/// Rust API of another copy of the runtime created it.
///
/// # Safety
///
/// `value` is nil, tagged or a live object.
#[inline(always)]
pub unsafe fn observe_if_foreign(value: Id) {
    if RUNTIME.is_object(value)
        && let Some(creator) = find_foreign_creator(value)
    {
        observe_object(value, creator);
    }
}

#[cold]
#[inline(never)]
extern "C" fn observe_object(object: Id, creator: &Exports) {
    // Registering a thread keeps this copy loaded for the callback.
    thread::get_current();
    order_fork_handlers();
    (creator.add_observer)(object, clear_tables);
}

extern "C-unwind" fn clear_tables(object: Id) {
    RUNTIME.zero_weak_slots(object, &mut RUNTIME.lock_stripe_of(object));
    let remove_associations = || _ = RUNTIME.remove_all_associations(object);
    RUNTIME.platform.finish_on_unwind(remove_associations, remove_associations);
}
