//! A set of threads as one word.

use archeck_reference::ThreadId;

/// The most threads that are alive at once.
pub const MAX_THREADS: usize = u64::BITS as usize;

/// A set of threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Threads(pub(crate) u64);

impl Threads {
    /// The set of one thread.
    pub const fn only(thread: ThreadId) -> Self {
        Self(1 << thread)
    }

    /// Whether `thread` is in the set.
    pub const fn contains(self, thread: ThreadId) -> bool {
        (thread as usize) < MAX_THREADS && self.0 >> thread & 1 == 1
    }

    /// The threads that are in this set and not in `other`.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// How many threads there are.
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there are none.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The lowest-numbered thread.
    pub fn first(self) -> Option<ThreadId> {
        (!self.is_empty()).then(|| self.0.trailing_zeros() as ThreadId)
    }

    /// `thread` if it is in the set, and otherwise the first.
    pub fn get_or_first(self, thread: ThreadId) -> Option<ThreadId> {
        if self.contains(thread) { Some(thread) } else { self.first() }
    }

    /// The threads, lowest first.
    pub fn iter(mut self) -> impl Iterator<Item = ThreadId> {
        std::iter::from_fn(move || self.first().inspect(|_| self.0 &= self.0 - 1))
    }

    pub fn insert(&mut self, thread: ThreadId) {
        self.0 |= 1 << thread;
    }

    pub fn remove(&mut self, thread: ThreadId) {
        self.0 &= !(1 << thread);
    }

    /// The same set with thread `t` called `rename[t]`.
    pub(crate) fn renamed(self, rename: &[ThreadId]) -> Self {
        let new_name = |thread| rename.get(usize::from(thread)).copied().unwrap_or(thread);
        Self(self.iter().fold(0, |set, thread| set | 1 << new_name(thread)))
    }
}
