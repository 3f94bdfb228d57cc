//! Counting, pools and weak references.

use archeck_runtime::native::{self, Native};
use archeck_runtime::{Id, Runtime, WeakStore};

#[inline(always)]
fn store_weak(runtime: &Runtime<Native>, slot: usize, value: Id, mode: WeakStore) -> Id {
    // SAFETY: the contract of the C functions that call this.
    unsafe { native::observe_if_foreign(value) };
    runtime.store_weak(slot, value, mode)
}

forward! {
    /// Adds one to the count.
    fn objc_retain(value: Id) -> Id => retain;

    /// Takes one from the count.
    fn objc_release(value: Id) => release;

    /// Hands one count to the innermost pool.
    fn objc_autorelease(value: Id) -> Id => autorelease;

    /// The retain count.
    fn _objc_rootRetainCount(value: Id) -> u64 => retain_count;

    /// Retains `value`, stores it, and releases what the slot held.
    fn objc_storeStrong(slot: usize, value: Id) => store_strong;

    /// Opens a pool.
    fn objc_autoreleasePoolPush() -> usize => push_pool;

    /// Drains a pool, and those inside it.
    fn objc_autoreleasePoolPop(token: usize) => pop_pool;

    /// nil, or the slot's value at +1.
    fn objc_loadWeakRetained(slot: usize) -> Id => load_weak_retained;

    /// nil, or the slot's value autoreleased.
    fn objc_loadWeak(slot: usize) -> Id => load_weak;

    /// Makes `to` a weak slot with the value of `from`.
    fn objc_copyWeak(to: usize, from: usize) => copy_weak;

    /// The same, and leaves nil in `from`.
    fn objc_moveWeak(to: usize, from: usize) => move_weak;

    /// Ends a weak slot.
    fn objc_destroyWeak(slot: usize) => destroy_weak;
}

export! { |runtime|
    /// Hands a new count to the innermost pool.
    fn objc_retainAutorelease(value: Id) -> Id {
        runtime.autorelease(runtime.retain(value))
    }

    /// Makes a weak slot of uninitialized memory. A deallocating object aborts.
    fn objc_initWeak(slot: usize, value: Id) -> Id {
        store_weak(runtime, slot, value, WeakStore { fresh: true, or_nil: false })
    }

    /// The same, but a deallocating object stores nil.
    fn objc_initWeakOrNil(slot: usize, value: Id) -> Id {
        store_weak(runtime, slot, value, WeakStore { fresh: true, or_nil: true })
    }

    /// Assigns a weak slot. A deallocating object aborts.
    fn objc_storeWeak(slot: usize, value: Id) -> Id {
        store_weak(runtime, slot, value, WeakStore { fresh: false, or_nil: false })
    }

    /// The same, but a deallocating object stores nil.
    fn objc_storeWeakOrNil(slot: usize, value: Id) -> Id {
        store_weak(runtime, slot, value, WeakStore { fresh: false, or_nil: true })
    }
}
