use std::fmt;
use std::marker::PhantomData;

use super::{Handle, Strong, from_retained, id_or_nil, runtime};
use crate::{Id, NIL, WeakStore};

/// A zeroing weak reference. Unlike `std::sync::Weak` it keeps no part of a dropped object
/// allocated, and can be pointed elsewhere while it is shared.
///
/// ```
/// use archeck_runtime::Strong;
///
/// let owner = Strong::new(7);
/// let observer = Strong::downgrade(&owner);
/// assert_eq!(observer.load().as_deref(), Some(&7));
/// drop(owner);
/// assert!(observer.load().is_none());
/// ```
///
/// It must be loaded before it is used:
///
/// ```compile_fail,E0614
/// let observer = archeck_runtime::Weak::<i32>::new();
/// let _ = *observer;
/// ```
///
/// A load makes an owner, so it crosses threads only where a [`Strong`] may:
///
/// ```compile_fail,E0277
/// let observer = archeck_runtime::Weak::<std::rc::Rc<i32>>::new();
/// std::thread::spawn(move || drop(observer));
/// ```
#[doc(alias = "objc_initWeak", alias = "objc_destroyWeak")]
pub struct Weak<T: 'static> {
    /// The address of a boxed word, which the runtime knows and so must not move.
    slot: usize,
    /// Invariant, because a shared handle can be stored to.
    target: PhantomData<*mut T>,
}

// SAFETY: the runtime synchronizes the slot, and a load gives a `Strong<T>`.
unsafe impl<T: Send + Sync> Send for Weak<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Weak<T> {}

impl<T> Weak<T> {
    /// A reference to nothing.
    #[inline]
    pub fn new() -> Self {
        Self { slot: Box::into_raw(Box::new(NIL)).expose_provenance(), target: PhantomData }
    }

    /// The object, unless its last release has happened.
    #[doc(alias = "objc_loadWeakRetained", alias = "upgrade")]
    #[inline]
    pub fn load(&self) -> Option<Strong<T>> {
        // SAFETY: the slot only ever holds objects of `T`, and the load is retained.
        unsafe { from_retained(runtime().load_weak_retained(self.slot)) }
    }

    /// Points this reference at another object, or at nothing.
    #[doc(alias = "objc_storeWeak")]
    #[inline]
    pub fn store(&self, target: Option<&Strong<T>>) {
        runtime().store_weak(self.slot, id_or_nil(target), WeakStore::default());
    }
}

impl<T> Strong<T> {
    /// A weak reference to the object.
    pub fn downgrade(this: &Self) -> Weak<T> {
        Weak::from(this)
    }
}

impl<T> Default for Weak<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> From<&Strong<T>> for Weak<T> {
    #[inline]
    fn from(target: &Strong<T>) -> Self {
        let weak = Self::new();
        runtime().store_weak(weak.slot, target.as_id(), WeakStore { fresh: true, or_nil: false });
        weak
    }
}

impl<T> Clone for Weak<T> {
    fn clone(&self) -> Self {
        let copy = Self::new();
        runtime().copy_weak(copy.slot, self.slot);
        copy
    }
}

impl<T> Drop for Weak<T> {
    #[inline]
    fn drop(&mut self) {
        runtime().destroy_weak(self.slot);
        // SAFETY: the box from `new`, which the runtime has now unregistered.
        drop(unsafe { Box::from_raw(std::ptr::with_exposed_provenance_mut::<Id>(self.slot)) });
    }
}

impl<T> fmt::Debug for Weak<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("(Weak)")
    }
}
