use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::ops::Deref;

use super::sealed::Owner;
use super::{Handle, runtime};
use crate::Id;
use crate::native::typed;

/// An owning reference to an object that holds a `T`. Cloning retains, and dropping releases.
///
/// The object is its isa and the value: 16 bytes for a `T` of up to 8.
///
/// ```
/// use archeck_runtime::Strong;
///
/// let first = Strong::new(String::from("shared"));
/// let second = first.clone();
/// assert_eq!(Strong::count(&first), 2);
/// assert_eq!(*second, "shared");
/// ```
///
/// Any owner may drop the value, so a handle crosses threads only if `T` is `Send` and `Sync`:
///
/// ```compile_fail,E0277
/// let counter = archeck_runtime::Strong::new(std::cell::Cell::new(0));
/// std::thread::spawn(move || counter.set(1));
/// ```
///
/// The value is shared, so it cannot be changed through the handle:
///
/// ```compile_fail,E0594
/// let mut number = archeck_runtime::Strong::new(1);
/// *number = 2;
/// ```
///
/// A pool or an association can keep the object past any scope, so it cannot borrow:
///
/// ```compile_fail,E0597
/// let local = 1;
/// archeck_runtime::Strong::new(&local);
/// ```
#[doc(alias = "objc_retain", alias = "objc_release")]
#[repr(transparent)]
pub struct Strong<T: 'static> {
    object: NonZeroUsize,
    value: PhantomData<(T, *const T)>,
}

// SAFETY: as for `Arc`: the count is atomic, and any holder may read or drop the value.
unsafe impl<T: Send + Sync> Send for Strong<T> {}
// SAFETY: a shared handle can be cloned into an owned one, so the bounds are the same.
unsafe impl<T: Send + Sync> Sync for Strong<T> {}

impl<T> Strong<T> {
    /// Moves `value` into a new object. `T` may be aligned to at most 16 bytes.
    #[inline]
    pub fn new(value: T) -> Self {
        // SAFETY: a new object of `T` is not at 0, and has one count.
        unsafe { Self::from_retained(NonZeroUsize::new_unchecked(typed::create_object(value))) }
    }

    /// The object's retain count, which other threads may be changing.
    #[doc(alias = "retainCount")]
    pub fn count(this: &Self) -> u64 {
        runtime().retain_count(this.as_id())
    }

    /// Whether two handles own the same object.
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        this.object == other.object
    }
}

impl<T> Owner for Strong<T> {
    #[inline]
    unsafe fn from_retained(object: NonZeroUsize) -> Self {
        Self { object, value: PhantomData }
    }
}

impl<T> Handle for Strong<T> {
    #[inline]
    fn as_id(&self) -> Id {
        self.object.get()
    }
}

impl<T> Clone for Strong<T> {
    #[inline]
    fn clone(&self) -> Self {
        runtime().retain(self.as_id());
        Self { ..*self }
    }
}

impl<T> Drop for Strong<T> {
    #[inline]
    fn drop(&mut self) {
        runtime().release(self.as_id());
    }
}

impl<T> Deref for Strong<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this handle's count keeps the value alive, and nothing borrows it mutably.
        unsafe { &*typed::get_value_pointer(self.as_id()) }
    }
}

impl<T: fmt::Debug> fmt::Debug for Strong<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, formatter)
    }
}

impl<T: fmt::Display> fmt::Display for Strong<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, formatter)
    }
}
