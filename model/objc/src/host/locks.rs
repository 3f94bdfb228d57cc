//! Locks: the runtime's, the program's, and the run loop's.

use super::Host;
use crate::state::Condition;
use crate::trace::Action;
use crate::{Breach, LockId};

impl Host {
    /// Waits for one of the runtime's locks, which is not recursive.
    pub fn lock(&self, lock: LockId) {
        let mut state = self.state();
        // The built-in runtime's locks must nest in the order of their names. That shows on one
        // thread what would take two, and a rare schedule, to show as a deadlock.
        if let LockId::Runtime(name) = lock {
            if let Some(&held) = state.thread().runtime_locks.iter().find(|&&held| held > name) {
                let [lock, held] = [lock, LockId::Runtime(held)].map(|it| state.describe_lock(it));
                let description =
                    format!("took {lock} while it held {held}, against its lock order");
                state.report_breach(Breach::Locking, None, &description);
            }
            state.thread_mut().runtime_locks.push(name);
        }
        state.record_write();
        let must_unwind = state.count_access();
        drop(state);
        if must_unwind || !self.acquire_lock(lock) {
            self.abort();
        }
    }

    /// Unlocks one of the runtime's locks. Unlocking one that this thread does not hold is a finding.
    ///
    /// `contents` is called if the search needs a hash of all that the lock guards, which must be
    /// 0 for its initial contents. It may answer `None` if that has not changed.
    pub fn unlock(&self, lock: LockId, contents: impl FnOnce() -> Option<u64>) {
        let mut state = self.state();
        if state.machine.locks.get_owner(lock.get_key()) != Some(state.machine.current) {
            let description = format!("unlocked {} without holding it", state.describe_lock(lock));
            return state.report_breach(Breach::Locking, None, &description);
        }
        state.thread_mut().runtime_locks.retain(|held| LockId::Runtime(*held) != lock);
        let contents_hash = if state.machine.run.hashes_reads { contents() } else { None };
        drop(state);
        self.release_lock(lock, contents_hash);
    }

    /// Records that the running thread is changing what a lock guards.
    #[inline]
    pub fn mutate(&self) {
        self.state().thread_mut().mutation_count += 1;
    }

    /// Takes a lock. Returns false if the execution ends first.
    pub(crate) fn acquire_lock(&self, lock: LockId) -> bool {
        let is_free = self.wait_for(Condition::Lock(lock), lock.get_key());
        if is_free {
            self.take_free_lock(lock);
        }
        is_free
    }

    pub(crate) fn take_free_lock(&self, lock: LockId) {
        let (mut state, key) = (self.state(), lock.get_key());
        state.machine.acquire_lock(key);
        if !lock.belongs_to_runtime() {
            state.log_access(key, true);
        }
        state.record_action(|state| {
            Some(state.describe_lock_step(lock, "takes").unwrap_or(Action::Lock(lock)))
        });
    }

    pub(crate) fn release_lock(&self, lock: LockId, contents_hash: Option<u64>) {
        let mut state = self.state();
        if state.machine.release_lock(lock.get_key(), contents_hash) {
            state.record_action(|state| {
                Some(state.describe_lock_step(lock, "unlocks").unwrap_or(Action::Unlock(lock)))
            });
        }
    }
}
