use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::AtomicUsize;

use super::{Handle, from_retained, id_or_nil, runtime};
use crate::Setter;

/// An `atomic strong` property: one word that any number of threads may get and set.
///
/// ```
/// use archeck_runtime::{AtomicProperty, Value};
///
/// let name = AtomicProperty::new();
/// std::thread::scope(|scope| {
///     scope.spawn(|| name.set(Some(&Value::from("a name too long to be tagged"))));
///     scope.spawn(|| name.set(Some(&Value::from("another that lives on the heap"))));
/// });
/// assert!(name.get().is_some());
/// ```
///
/// It is shared only if what it holds can be:
///
/// ```compile_fail,E0277
/// use archeck_runtime::{AtomicProperty, Strong};
///
/// let counter = AtomicProperty::<Strong<std::cell::Cell<i32>>>::new();
/// std::thread::scope(|scope| {
///     scope.spawn(|| drop(counter.get()));
/// });
/// ```
pub struct AtomicProperty<H: Handle> {
    slot: AtomicUsize,
    /// Owns an `H`, and is invariant because a shared property can be set.
    value: PhantomData<(H, fn(H))>,
}

impl<H: Handle> AtomicProperty<H> {
    /// A property that holds nothing.
    pub const fn new() -> Self {
        Self { slot: AtomicUsize::new(0), value: PhantomData }
    }

    /// The current value, which stays alive whatever is set next.
    #[doc(alias = "objc_getProperty")]
    #[inline]
    pub fn get(&self) -> Option<H> {
        // SAFETY: the slot only ever holds an `H`, and the value comes retained.
        unsafe { from_retained(runtime().get_property_retained(self.slot())) }
    }

    /// Retains the new value, swaps it in, and releases the old one.
    #[doc(alias = "objc_setProperty")]
    #[inline]
    pub fn set(&self, value: Option<&H>) {
        runtime().set_property(self.slot(), id_or_nil(value), Setter { atomic: true, copy: false });
    }

    #[inline]
    fn slot(&self) -> usize {
        self.slot.as_ptr().expose_provenance()
    }
}

impl<H: Handle> Default for AtomicProperty<H> {
    fn default() -> Self {
        Self::new()
    }
}

impl<H: Handle> Drop for AtomicProperty<H> {
    fn drop(&mut self) {
        runtime().release(*self.slot.get_mut());
    }
}

impl<H: Handle + fmt::Debug> fmt::Debug for AtomicProperty<H> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("AtomicProperty").field(&self.get()).finish()
    }
}
