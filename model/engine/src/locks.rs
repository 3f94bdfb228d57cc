//! Which locks are held, and what each transfers to its next owner. A lock's key is its location.

use archeck_reference::ThreadId;
use rustc_hash::FxHashMap;

use crate::effect::Location;
use crate::order::Clock;

#[derive(Debug, Default)]
pub(crate) struct Lock {
    /// A hash of what it guards, which is 0 for the initial contents.
    pub contents_hash: u64,
    pub clock: Clock,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HeldLock {
    pub key: Location,
    pub owner: ThreadId,
    pub reentry_count: u32,
}

#[derive(Debug, Default)]
pub struct Locks {
    /// Every lock that has been taken.
    pub(crate) used: FxHashMap<Location, Lock>,
    /// Few are held at once, so a list is faster than a map.
    pub(crate) held: Vec<HeldLock>,
}

impl Locks {
    pub(crate) fn reset(&mut self) {
        self.used.clear();
        self.held.clear();
    }

    #[inline]
    pub fn get_owner(&self, key: Location) -> Option<ThreadId> {
        self.held.iter().find(|held| held.key == key).map(|held| held.owner)
    }

    /// A hash of which locks are held.
    pub fn hash_held(&self) -> u64 {
        self.held.iter().fold(0, |hash, held| hash.wrapping_add(held.key.0))
    }

    /// Takes a recursive lock again. Returns false if `thread` does not hold it.
    pub fn reenter(&mut self, key: Location, thread: ThreadId) -> bool {
        let held = self.held.iter_mut().find(|held| held.key == key && held.owner == thread);
        held.map(|held| held.reentry_count += 1).is_some()
    }

    /// Undoes one acquire or reentry, and returns whether that unlocks the lock.
    pub(crate) fn remove_hold(&mut self, key: Location) -> bool {
        let Some(index) = self.held.iter().rposition(|held| held.key == key) else { return false };
        let remaining = self.held[index].reentry_count.checked_sub(1);
        match remaining {
            Some(count) => self.held[index].reentry_count = count,
            None => _ = self.held.swap_remove(index),
        }
        remaining.is_none()
    }
}
