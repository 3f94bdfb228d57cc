//! Threads that run the same code, whose schedules differ only in the threads' numbers.

use archeck_reference::ThreadId;

use crate::effect::{Effect, Location};
use crate::machine::{Machine, Thread, Wait};
use crate::thread_set::{MAX_THREADS, Threads};

impl Machine {
    /// Records that a thread's number affects its behaviour, so that its class is no longer renamed.
    #[inline]
    pub fn mark_asymmetric(&mut self, thread: ThreadId) {
        if let Some(class) = self.threads[usize::from(thread)].symmetry_class {
            self.asymmetric_classes.insert(class);
        }
    }

    pub(crate) fn is_asymmetric(&self, thread: &Thread) -> bool {
        thread.symmetry_class.is_some_and(|class| self.asymmetric_classes.contains(&class))
    }

    /// Threads that allocate cannot be renamed, as their addresses differ. But every schedule has an
    /// equivalent in which symmetric threads take their first locks in order, so a search may skip
    /// these threads, which would take theirs before their predecessors.
    pub(crate) fn find_redundant_threads(&self, enabled: Threads) -> Threads {
        let mut redundant = Threads::default();
        // Once numbers may have been reused, a predecessor's is unreliable.
        let candidates = if self.run.started_count < MAX_THREADS { self.run.waiting.0 } else { 0 };
        let is_before_first_lock =
            |id| self.run.alive.contains(id) && !self.threads[usize::from(id)].has_locked;
        for id in Threads(candidates & enabled.0).iter() {
            let thread = &self.threads[usize::from(id)];
            if matches!(thread.wait, Wait::Lock(_))
                && self.get_predecessor(thread).is_some_and(is_before_first_lock)
            {
                redundant.insert(id);
            }
        }
        if redundant == enabled { Threads::default() } else { redundant }
    }

    fn get_predecessor(&self, thread: &Thread) -> Option<ThreadId> {
        thread.symmetric_predecessor.filter(|_| !thread.has_locked && self.is_asymmetric(thread))
    }

    /// The running thread takes a lock or exits, which its successor may have been waiting for.
    pub(crate) fn record_first_lock(&mut self) {
        if self.run.tracks_effects && !self.thread().has_locked {
            let get_location = |thread: ThreadId| Location::named(("first lock", thread));
            let is_alive = self.run.alive.contains(self.current);
            if let Some(predecessor) = self.get_predecessor(self.thread()).filter(|_| is_alive) {
                self.record_effect(Effect::Await(get_location(predecessor)));
            }
            self.record_effect(Effect::Signal(get_location(self.current)));
        }
        self.thread_mut().has_locked = true;
    }
}
