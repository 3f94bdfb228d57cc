//! Schedules that reverse a conflict: one task is delayed at its access while the others run.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use archeck_reference::ThreadId;

use crate::conflicts::Conflict;
use crate::decision::Decision;
use crate::policy::{Point, Policy};
use crate::replayer::Replayer;
use crate::thread_set::Threads;

/// How many schedules each conflict gets. Bit 0 of an attempt's number delays the task after its
/// access and not before it. Bit 1 resumes it after the next access to the slot, and not last of all.
const ATTEMPT_COUNT: u8 = 4;
/// A race is reversed once it has had the attempts that resume last of all.
const REQUIRED_ATTEMPT_COUNT: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// A race. Without this attempt the result is inconclusive.
    Required,
    /// Two unordered synchronized accesses. A large program has too many to require them.
    High,
    Low,
}

/// After the urgency come the lower attempt numbers, then the earlier conflicts.
type Priority = (Urgency, u8, usize);

/// The conflicts that have been seen, and the attempts that they have yet to get.
#[derive(Debug, Default)]
pub struct Reversals {
    /// Each conflict's site, whether it is a race, and whether it is the site's last.
    known: BTreeSet<(u64, bool, bool)>,
    pending: BTreeMap<Priority, (Conflict, Rc<[Decision]>)>,
    conflict_count: usize,
}

impl Reversals {
    /// Adds the conflicts that are new. `get_decisions` gives the execution that had them.
    pub fn add_conflicts(
        &mut self,
        mut conflicts: Vec<Conflict>,
        get_decisions: impl FnOnce() -> Vec<Decision>,
    ) {
        conflicts.retain(|it| self.known.insert((it.site, it.is_race, it.is_last)));
        if conflicts.is_empty() {
            return;
        }
        let decisions: Rc<[Decision]> = get_decisions().into();
        for conflict in conflicts {
            self.conflict_count += 1;
            for attempt in 0..ATTEMPT_COUNT {
                let urgency = match conflict.is_race && attempt < REQUIRED_ATTEMPT_COUNT {
                    true if conflict.access.is_synchronized => Urgency::High,
                    true => Urgency::Required,
                    false => Urgency::Low,
                };
                let priority =
                    (urgency, attempt / 2, 2 * self.conflict_count + usize::from(attempt % 2));
                self.pending.insert(priority, (conflict, decisions.clone()));
            }
        }
    }

    /// Whether an attempt of this urgency, or of a higher one, is pending.
    pub fn has_pending(&self, urgency: Urgency) -> bool {
        self.pending.first_key_value().is_some_and(|(priority, _)| priority.0 <= urgency)
    }

    /// The policy for the next attempt, which stays pending until [`Self::remove_next`].
    pub fn get_next(&self) -> Option<Delay> {
        let (&(_, round, index), (conflict, decisions)) = self.pending.first_key_value()?;
        Some(Delay {
            base: Replayer::new(decisions),
            conflict: Conflict { point: conflict.point + index as u32 % 2, ..*conflict },
            resumes_early: round == 1,
            state: DelayState::Active,
        })
    }

    pub fn remove_next(&mut self) {
        self.pending.pop_first();
    }
}

/// Follows a schedule, except that the conflict's thread stops at the conflict's point.
#[derive(Debug)]
pub struct Delay {
    base: Replayer,
    conflict: Conflict,
    resumes_early: bool,
    state: DelayState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DelayState {
    Active,
    /// Another thread is making its access, and the delayed one runs next.
    Expiring,
    Expired,
}

impl Policy for Delay {
    fn choose(&mut self, point: &mut Point<'_>) -> Option<ThreadId> {
        let (default, thread) = (self.base.choose(point)?, self.conflict.thread);
        if self.state == DelayState::Expired
            || !point.enabled().contains(thread)
            || point.get_next_point(thread) < self.conflict.point
        {
            return Some(default);
        }
        let others = point.enabled().without(Threads::only(thread));
        let next =
            if default == thread { others.get_or_first(point.current()) } else { Some(default) };
        let Some(next) = next.filter(|_| self.state == DelayState::Active) else {
            self.state = DelayState::Expired;
            return Some(thread);
        };
        if self.resumes_early
            && point.get_next_location(next) == Some(self.conflict.access.location)
        {
            self.state = DelayState::Expiring;
        }
        Some(next)
    }

    fn fails_spuriously(&mut self, thread: ThreadId, swap: u32) -> bool {
        self.base.fails_spuriously(thread, swap)
    }

    fn uses_optional_points(&self) -> bool {
        self.base.uses_optional_points()
    }
}
