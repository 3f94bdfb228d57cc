//! Collections that clone in constant time and hash only what changed.
//!
//! The judge copies a state whenever two explanations diverge, and compares states by digest,
//! so neither may take time proportional to the size of the state.

mod map;
mod stack;

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::ops::Deref;
use std::rc::Rc;

pub use map::Map;
pub use stack::Stack;

/// A well mixed hash that is the same in every process.
pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// Combines digests so that their order and grouping do not matter.
pub fn sum(digests: impl Iterator<Item = u64>) -> u64 {
    digests.fold(0, u64::wrapping_add)
}

/// A value whose copies share memory until one is mutated, and which caches its digest.
#[derive(Clone, Debug, Default)]
pub struct Shared<T>(Rc<(T, Cell<Option<u64>>)>);

impl<T: Clone> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new((value, Cell::new(None))))
    }

    #[inline]
    pub fn make_mut(&mut self) -> &mut T {
        let (value, digest) = Rc::make_mut(&mut self.0);
        digest.set(None);
        value
    }

    /// Returns the cached digest. `compute` runs at most once between mutations.
    #[inline]
    pub fn get_or_compute_digest(&self, compute: impl FnOnce(&T) -> u64) -> u64 {
        let (value, cached) = &*self.0;
        let digest = cached.get().unwrap_or_else(|| compute(value));
        cached.set(Some(digest));
        digest
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}
