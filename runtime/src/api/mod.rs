//! The safe API: handles that own their counts, over the [`native`](crate::native) runtime.

mod key;
mod pool;
mod property;
mod strong;
mod value;
mod weak;

pub use key::Key;
pub use pool::{Pool, autoreleasepool};
pub use property::AtomicProperty;
pub use strong::Strong;
pub use value::{Text, Value, View};
pub use weak::Weak;

use crate::native::{self, Native};
use crate::{Id, NIL, Runtime};

/// Not public, so each use in this module is responsible for the addresses that it passes.
#[inline(always)]
fn runtime() -> &'static Runtime<Native> {
    // SAFETY: handles pass only objects that they own a count of, and slots that they own.
    unsafe { native::runtime() }
}

/// An owning pointer that pools, properties and associations can hold: [`Strong`] or [`Value`].
pub trait Handle: sealed::Owner + Clone + 'static {
    /// The pointer, for use with the [`native`] runtime or from C. The handle keeps its count.
    ///
    /// C may retain, release, weakly reference and associate objects with it, even through the
    /// separate runtime in `libarcheck_abi.so`. It must not change the class or dispose of it.
    fn as_id(&self) -> Id;
}

mod sealed {
    pub trait Owner: Sized {
        /// # Safety
        ///
        /// `id` came from a handle of this type, and the caller transfers one count of it.
        unsafe fn from_retained(id: std::num::NonZeroUsize) -> Self;
    }
}

/// # Safety
///
/// `id` is nil, or came from an `H` and carries a count for the new handle.
#[inline]
unsafe fn from_retained<H: Handle>(id: Id) -> Option<H> {
    // SAFETY: the caller's contract.
    id.try_into().ok().map(|id| unsafe { H::from_retained(id) })
}

#[inline]
fn id_or_nil(handle: Option<&impl Handle>) -> Id {
    handle.map_or(NIL, Handle::as_id)
}
