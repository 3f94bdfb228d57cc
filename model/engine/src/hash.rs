//! 64-bit hashes that are the same in every process.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::{FixedState, FoldHasher};

const STATE: &FixedState = &FixedState::with_seed(0);

/// The hash of a value. Sums of hashes stand for sets.
#[inline]
pub fn digest(value: impl Hash) -> u64 {
    STATE.hash_one(value)
}

/// The hash of a sequence, computed incrementally.
pub struct Digest(FoldHasher<'static>);

impl Default for Digest {
    #[inline]
    fn default() -> Self {
        Self(STATE.build_hasher())
    }
}

impl Digest {
    #[inline]
    pub fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.0);
    }

    #[inline]
    pub fn finish(&self) -> u64 {
        self.0.finish()
    }
}
