//! What a step does that other threads can observe, from which a search finds conflicts.

use std::hash::Hash;

use archeck_reference::ThreadId;

use crate::hash::digest;

/// Something that steps of different threads can conflict on: a word, a lock, a queue.
///
/// Words are 8-aligned, so the addresses between them, and those below any heap, are free to name
/// other things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location(pub u64);

impl Location {
    /// The table of threads.
    pub const THREADS: Self = Self(1);

    /// The word around `address`.
    pub const fn word(address: usize) -> Self {
        Self(address as u64 & !7)
    }

    /// Whether the allocation or object at `address` is freed.
    pub const fn existence(address: usize) -> Self {
        Self(address as u64 + 1)
    }

    /// Anything else, by its name. A collision only makes a search try more.
    pub fn named(name: impl Hash) -> Self {
        Self(digest(name) | 1 << 63)
    }
}

/// One part of what a step did, as far as other threads can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// An access whose order against conflicting ones matters.
    Touch(Location, Touch),
    /// The step may have ended a wait on this location.
    Signal(Location),
    /// The step had to wait for the signals so far on this location.
    Await(Location),
    /// The step started a thread.
    Spawn(ThreadId),
    /// The step had to wait until every other thread was done or idle.
    Barrier,
}

/// The ways to touch a [`Location`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Touch {
    Read,
    Write,
    /// A call that concerns the location began.
    Call,
    /// Such a call returned, which constrains the linearization of the calls that begin later.
    Return,
    /// A plain access, which is a call and its return at once.
    Plain,
}

impl Touch {
    pub(crate) fn conflicts(self, other: Self) -> bool {
        self != other || self == Self::Write
    }
}
