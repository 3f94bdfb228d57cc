//! Depth-first search of the schedules with few preemptions.

use archeck_reference::ThreadId;
use rustc_hash::FxHashMap;

use super::Search;
use crate::fingerprint::compute_fingerprint;
use crate::hash::digest;
use crate::policy::{Point, Policy};
use crate::thread_set::Threads;

/// Visits every schedule with at most some number of preemptions, and skips states seen before.
#[derive(Debug, Default)]
pub struct Bounded {
    bound: u32,
    choices: Vec<Choice>,
    /// How many of the choices this execution has made.
    depth: usize,
    preemptions: u32,
    /// For each state, the most preemptions that remained when it was explored.
    seen: FxHashMap<u64, u32>,
    capacity: usize,
    has_pruned: bool,
    uses_optional_points: bool,
}

#[derive(Debug)]
struct Choice {
    chosen: ThreadId,
    untried: Threads,
}

impl Bounded {
    /// A search that caches at most `capacity` states.
    pub fn new(preemptions: u32, capacity: usize) -> Self {
        Self { bound: preemptions, capacity, ..Self::default() }
    }

    /// Plain depth-first search of every schedule, which the other searches are tested against.
    pub fn unreduced() -> Self {
        Self::new(u32::MAX, 0)
    }

    /// Makes it switch threads before every instruction and every access, whether or not another
    /// thread could tell. The choice of scheduling points is tested against this.
    #[must_use]
    pub fn with_optional_points(self) -> Self {
        Self { uses_optional_points: true, ..self }
    }

    /// Whether the bound has excluded any schedule.
    pub fn has_pruned(&self) -> bool {
        self.has_pruned
    }

    fn is_new(&mut self, point: &mut Point<'_>, remaining: u32) -> bool {
        let state = (self.capacity > 0).then(|| compute_fingerprint(point.simulation));
        let Some(state) = state.flatten() else { return true };
        // Which thread can continue without a preemption changes what remains to explore.
        let current = point.current();
        let running = point.enabled.contains(current).then(|| state.rename[usize::from(current)]);
        let key = digest((state.hash, running));
        let is_new = self.seen.get(&key).is_none_or(|&explored| explored < remaining);
        if is_new && self.seen.len() < self.capacity {
            self.seen.insert(key, remaining);
        }
        is_new
    }
}

impl Policy for Bounded {
    fn choose(&mut self, point: &mut Point<'_>) -> Option<ThreadId> {
        let (enabled, default) = (point.enabled(), point.get_default_thread());
        if enabled.len() == 1 {
            return Some(default);
        }
        let can_continue = default == point.current();
        if self.depth == self.choices.len() {
            let remaining = self.bound - self.preemptions;
            if !self.is_new(point, remaining) {
                return None;
            }
            let is_pruned = can_continue && remaining == 0;
            self.has_pruned |= is_pruned;
            let untried = enabled.without(if is_pruned { enabled } else { Threads::only(default) });
            self.choices.push(Choice { chosen: default, untried });
        }
        let chosen = self.choices[self.depth].chosen;
        self.depth += 1;
        self.preemptions += u32::from(can_continue && chosen != default);
        Some(chosen)
    }

    fn fingerprints(&self) -> bool {
        self.capacity > 0
    }

    fn uses_optional_points(&self) -> bool {
        self.uses_optional_points
    }
}

impl Search for Bounded {
    fn advance(&mut self) -> bool {
        (self.depth, self.preemptions) = (0, 0);
        while let Some(choice) = self.choices.last_mut() {
            if let Some(next) = choice.untried.first() {
                choice.untried.remove(next);
                choice.chosen = next;
                return true;
            }
            self.choices.pop();
        }
        false
    }
}
