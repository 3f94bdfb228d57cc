use std::marker::PhantomData;
use std::sync::atomic::AtomicU8;

use super::{Handle, from_retained, id_or_nil, runtime};
use crate::{Holding, Policy};

/// The key of an associated object: a field that can be added to any object from outside.
///
/// ```
/// use archeck_runtime::{Key, Strong};
///
/// static NICKNAME: Key<Strong<&str>> = Key::new();
///
/// let owner = Strong::new(1815);
/// NICKNAME.set(&owner, Some(&Strong::new("Waterloo")));
/// assert_eq!(NICKNAME.get(&owner).as_deref(), Some(&"Waterloo"));
/// ```
///
/// A key is its address, so it must be a `static`:
///
/// ```compile_fail,E0716
/// use archeck_runtime::{Key, Strong};
///
/// const NICKNAME: Key<Strong<&str>> = Key::new();
/// NICKNAME.get(&Strong::new(1815));
/// ```
///
/// The value is released on whichever thread frees its owner, so it must be `Send` and `Sync`:
///
/// ```compile_fail,E0277
/// use archeck_runtime::{Key, Strong};
///
/// static COUNTER: Key<Strong<std::cell::Cell<i32>>> = Key::new();
/// ```
#[derive(Debug)]
pub struct Key<H: Handle + Send + Sync> {
    /// Mutable, so that the compiler gives no two keys one address.
    identity: AtomicU8,
    value: PhantomData<fn(H) -> H>,
}

impl<H: Handle + Send + Sync> Key<H> {
    /// A key unlike any other.
    pub const fn new() -> Self {
        Self { identity: AtomicU8::new(0), value: PhantomData }
    }

    /// The value that `owner` has under this key.
    #[doc(alias = "objc_getAssociatedObject")]
    pub fn get(&'static self, owner: &impl Handle) -> Option<H> {
        // SAFETY: only `set` uses this key, always with an `H`, and the value comes retained.
        unsafe { from_retained(runtime().get_associated_retained(owner.as_id(), self.address())) }
    }

    /// Has `owner` keep `value` until its dealloc, which a tagged owner lacks. `None` removes it.
    #[doc(alias = "objc_setAssociatedObject")]
    pub fn set(&'static self, owner: &impl Handle, value: Option<&H>) {
        let policy = Policy { holding: Holding::Retain, atomic: true };
        runtime().set_associated(owner.as_id(), self.address(), id_or_nil(value), policy);
    }

    fn address(&'static self) -> usize {
        self.identity.as_ptr().addr()
    }
}

impl<H: Handle + Send + Sync> Default for Key<H> {
    fn default() -> Self {
        Self::new()
    }
}
