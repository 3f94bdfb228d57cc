//! The table of associations, by owner and key.

use std::mem;

use smallvec::SmallVec;

use crate::table::Table;
use crate::{Id, Platform};

/// How an association holds its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holding {
    /// As it is, never zeroed.
    Assign,
    /// Retained.
    Retain,
    /// Copied.
    Copy,
}

/// An association policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Policy {
    /// How the value is held.
    pub holding: Holding,
    /// The getter retains under the lock and autoreleases. It means nothing with `Assign`.
    pub atomic: bool,
}

impl Policy {
    pub(crate) fn owns(self) -> bool {
        self.holding != Holding::Assign
    }
}

/// One value of one owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Association {
    /// The key, compared by address.
    pub key: usize,
    /// The value, never nil.
    pub value: Id,
    /// The policy that it was set with.
    pub policy: Policy,
}

/// One owner's associations in ascending order of key, never empty.
type Owned = SmallVec<[Association; 1]>;

#[derive(Hash)]
pub(crate) struct Associations(pub Table<Owned>);

impl Associations {
    pub const EMPTY: Self = Self(Table::EMPTY);

    #[inline]
    pub fn get(&self, owner: Id, key: usize) -> Option<Association> {
        let owned = self.0.get(owner)?;
        position(owned, key).ok().map(|index| owned[index])
    }

    #[inline(always)]
    pub fn insert(
        &mut self,
        owner: Id,
        new: Association,
        platform: &impl Platform,
    ) -> Option<Association> {
        let Some(bucket) = self.0.find(owner) else {
            self.0.insert(owner, Owned::from_buf([new]), platform);
            return None;
        };
        let owned = self.0.value_mut(bucket);
        match position(owned, new.key) {
            Ok(index) => Some(mem::replace(&mut owned[index], new)),
            Err(index) => {
                owned.insert(index, new);
                None
            }
        }
    }

    pub fn take(&mut self, owner: Id, key: usize, platform: &impl Platform) -> Option<Association> {
        let bucket = self.0.find(owner)?;
        let owned = self.0.value_mut(bucket);
        let removed = owned.remove(position(owned, key).ok()?);
        if owned.is_empty() {
            self.0.remove(bucket, platform);
        }
        Some(removed)
    }
}

#[inline]
fn position(owned: &[Association], key: usize) -> Result<usize, usize> {
    owned.binary_search_by_key(&key, |association| association.key)
}
