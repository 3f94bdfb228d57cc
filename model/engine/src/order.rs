//! Happens-before, kept as vector clocks from the orderings that the code under test declares.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use archeck_base::Span;
use archeck_reference::ThreadId;
use smallvec::SmallVec;

/// A logical time of one thread. Every thread is ordered after the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Epoch {
    pub thread: ThreadId,
    pub time: u32,
}

/// A vector clock: for each thread, its latest time that happens before now.
#[derive(Debug, Default)]
pub struct Clock(SmallVec<[u32; 8]>);

impl Clone for Clock {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Clock {
    #[inline]
    pub fn time(&self, thread: ThreadId) -> u32 {
        self.0.get(usize::from(thread)).copied().unwrap_or(0)
    }

    #[inline]
    pub fn is_after(&self, epoch: Epoch) -> bool {
        self.time(epoch.thread) >= epoch.time
    }

    #[inline]
    pub fn set(&mut self, thread: ThreadId, time: u32) {
        self.grow(usize::from(thread) + 1);
        self.0[usize::from(thread)] = time;
    }

    #[inline]
    pub fn join(&mut self, other: &Self) {
        self.grow(other.0.len());
        for (own, others) in self.0.iter_mut().zip(&other.0) {
            *own = (*own).max(*others);
        }
    }

    #[inline]
    fn grow(&mut self, threads: usize) {
        while self.0.len() < threads {
            self.0.push(0);
        }
    }
}

#[derive(Debug, Default)]
pub struct ThreadOrder {
    pub now: Clock,
    /// What its relaxed loads have read from, which an acquire fence would add.
    pub unacquired: Clock,
    /// Its clock at its last release fence, which its relaxed stores carry.
    pub fenced: Clock,
}

/// The clocks that one word transfers.
#[derive(Debug, Default)]
pub struct WordOrder {
    /// 0 once the word is freed.
    pub address: usize,
    /// What its release sequence gives an acquiring reader.
    pub released: Clock,
    /// The clock of its last store. The program's own races transfer this, or they would be
    /// blamed on the runtime.
    pub stored: Clock,
    pub store: Option<Store>,
}

/// Where in the program something was done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub span: Span,
    /// The simulation's key for the call stack, or 0.
    pub stack: u64,
}

/// The last store to a word, for race notes.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub epoch: Epoch,
    pub is_nonatomic: bool,
    /// It is the runtime's own plain write, which every later access must be ordered after.
    pub is_plain: bool,
    /// It zeroed a weak slot from outside, so the slot's memory must not be freed before it.
    pub is_zeroing: bool,
    pub origin: Origin,
}

/// How an access to a word synchronizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The runtime's own plain access, which does not synchronize.
    Plain,
    Atomic(Ordering),
    /// One of the program's non-atomic accesses.
    Slot,
}

#[derive(Debug, Default)]
pub struct Order {
    pub threads: Vec<ThreadOrder>,
    pub words: Vec<WordOrder>,
    free_handles: Vec<u32>,
    /// The handles of the fields that start inside a word, each of which is ordered on its own.
    pub(crate) narrow_handles: BTreeMap<usize, u32>,
    /// The joined clocks of the threads that have exited.
    pub exited: Clock,
    /// The addresses of allocations with epochs that some thread may not be ordered after.
    pub tracked_allocations: Vec<usize>,
}

fn is_acquire(order: Ordering) -> bool {
    matches!(order, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
}

fn is_release(order: Ordering) -> bool {
    matches!(order, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
}

impl Order {
    pub fn reset(&mut self) {
        self.threads.clear();
        self.words.clear();
        self.free_handles.clear();
        self.narrow_handles.clear();
        self.exited = Clock::default();
        self.tracked_allocations.clear();
    }

    pub fn spawn(&mut self, parent: ThreadId, child: ThreadId, is_new: bool) {
        let mut now = if child == 0 { Clock::default() } else { self.publish(parent) };
        if is_new {
            self.threads.push(ThreadOrder::default());
        }
        now.set(child, self.epoch(child).time + 1);
        self.threads[usize::from(child)] = ThreadOrder { now, ..ThreadOrder::default() };
    }

    pub fn record_exit(&mut self, thread: ThreadId) {
        self.exited.join(&self.threads[usize::from(thread)].now);
    }

    /// Orders a thread after everything that any thread has done.
    pub fn join_all(&mut self, thread: ThreadId) {
        let mut all = self.exited.clone();
        for other in 0..self.threads.len() as ThreadId {
            all.join(&self.publish(other));
        }
        self.acquire(thread, &all);
    }

    /// Orders whatever `to` does next after all that `from` has done.
    pub fn synchronize(&mut self, from: ThreadId, to: ThreadId) {
        let clock = self.publish(from);
        self.acquire(to, &clock);
    }

    #[inline]
    pub fn epoch(&self, thread: ThreadId) -> Epoch {
        Epoch { thread, time: self.threads[usize::from(thread)].now.time(thread) }
    }

    #[inline]
    pub fn is_after(&self, thread: ThreadId, epoch: Epoch) -> bool {
        self.threads[usize::from(thread)].now.is_after(epoch)
    }

    /// Returns a thread's clock for others to acquire, and starts its next epoch.
    #[inline]
    pub fn publish(&mut self, thread: ThreadId) -> Clock {
        let now = &mut self.threads[usize::from(thread)].now;
        let published = now.clone();
        now.set(thread, now.time(thread) + 1);
        published
    }

    #[inline]
    pub fn acquire(&mut self, thread: ThreadId, clock: &Clock) {
        self.threads[usize::from(thread)].now.join(clock);
    }

    /// The epoch that an update with this ordering releases, or that a correct one would.
    pub fn get_released_epoch(&self, thread: ThreadId, order: Ordering) -> Epoch {
        let time = self.threads[usize::from(thread)].fenced.time(thread);
        if is_release(order) || time == 0 { self.epoch(thread) } else { Epoch { thread, time } }
    }

    pub fn fence(&mut self, thread: ThreadId, order: Ordering) {
        if is_acquire(order) {
            let ThreadOrder { now, unacquired, .. } = &mut self.threads[usize::from(thread)];
            now.join(&std::mem::take(unacquired));
        }
        if is_release(order) {
            self.threads[usize::from(thread)].fenced = self.publish(thread);
        }
    }

    /// The entry for a word, whose `handle` is 0 until it has one.
    #[inline]
    fn get_word(&mut self, handle: &mut u32, address: usize) -> &mut WordOrder {
        if *handle == 0 {
            *handle = self.free_handles.pop().unwrap_or_else(|| {
                self.words.push(WordOrder::default());
                self.words.len() as u32
            });
            self.words[*handle as usize - 1].address = address;
        }
        &mut self.words[*handle as usize - 1]
    }

    /// Drops the entry for a freed word.
    pub fn remove_word(&mut self, handle: u32) {
        if handle != 0 {
            self.words[handle as usize - 1] = WordOrder::default();
            self.free_handles.push(handle);
        }
    }

    #[inline]
    pub fn get_last_store(&self, handle: u32) -> Option<Store> {
        self.words.get((handle as usize).wrapping_sub(1))?.store
    }

    /// The word's last store, if it races with this access and one of the two is non-atomic.
    #[inline]
    pub fn find_racing_store(&self, thread: ThreadId, handle: u32, mode: Mode) -> Option<Store> {
        let store = self.get_last_store(handle)?;
        ((store.is_nonatomic || mode == Mode::Slot) && !self.is_after(thread, store.epoch))
            .then_some(store)
    }

    #[inline]
    pub fn load(&mut self, thread: ThreadId, handle: u32, mode: Mode) {
        let Some(word) = self.words.get((handle as usize).wrapping_sub(1)) else { return };
        let clocks = &mut self.threads[usize::from(thread)];
        match mode {
            Mode::Plain => {}
            _ if mode == Mode::Slot || word.store.is_some_and(|it| it.is_nonatomic) => {
                clocks.now.join(&word.stored);
            }
            Mode::Atomic(order) if is_acquire(order) => clocks.now.join(&word.released),
            _ => clocks.unacquired.join(&word.released),
        }
    }

    pub fn store(
        &mut self,
        thread: ThreadId,
        (handle, address): (&mut u32, usize),
        mode: Mode,
        is_zeroing: bool,
        origin: Origin,
    ) {
        let epoch = self.epoch(thread);
        let stored = self.publish(thread);
        let released = match mode {
            Mode::Atomic(order) if is_release(order) => stored.clone(),
            _ => self.threads[usize::from(thread)].fenced.clone(),
        };
        let (is_nonatomic, is_plain) = (mode == Mode::Slot, mode == Mode::Plain);
        let store = Some(Store { epoch, is_nonatomic, is_plain, is_zeroing, origin });
        *self.get_word(handle, address) = WordOrder { address, released, stored, store };
    }

    /// A read-modify-write continues the word's release sequence.
    #[inline]
    pub fn update(
        &mut self,
        thread: ThreadId,
        (handle, address): (&mut u32, usize),
        order: Ordering,
    ) {
        self.load(thread, *handle, Mode::Atomic(order));
        let released = if is_release(order) {
            self.publish(thread)
        } else {
            self.threads[usize::from(thread)].fenced.clone()
        };
        if !released.0.is_empty() {
            self.get_word(handle, address).released.join(&released);
        }
    }
}
