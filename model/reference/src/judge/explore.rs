//! Takes silent steps as late as they can be taken.
//!
//! A state represents every state that it reaches by silent steps. So to explain one thread's
//! event, another thread must advance only if one of its steps conflicts with a step of the first,
//! and only as far as that step. This applies recursively to each of its steps.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Outcome;
use super::footprint::Footprint;
use super::pending_effects::PendingEffects;
use crate::model::State;
use crate::{Profile, ThreadId, Verdict};

/// The most states that may be visited to explain one event.
const MAX_VISITS: usize = 200_000;

/// The exploration that explains one event.
pub struct Explorer<'a> {
    profile: &'a Profile,
    /// The threads that wait for conflicting steps, each with the footprint of its deferred step.
    waiting: Vec<(ThreadId, Footprint)>,
    /// The threads that advanced before a deferred step, each with its total number of steps.
    advanced: Vec<(ThreadId, usize)>,
    visits: usize,
}

impl<'a> Explorer<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        Self { profile, waiting: Vec::new(), advanced: Vec::new(), visits: 0 }
    }

    /// Runs `thread` from each of `states`, in every relevant order, and adds the results to
    /// `stopped`. It stops after a step that conflicts with the deferred one or, if no thread is
    /// waiting, when it has no silent step left.
    pub fn run(
        &mut self,
        states: impl IntoIterator<Item = State>,
        thread: ThreadId,
        stopped: &mut Vec<State>,
    ) -> Outcome {
        let mut seen = FxHashSet::default();
        // Each state, with whether the conflicts of its next step have been explored.
        let mut forks = Vec::new();
        let mut states = states.into_iter().map(|state| (state, false));
        while let Some((mut state, mut is_expanded)) = forks.pop().or_else(|| states.next()) {
            loop {
                if !state.active().contains(&thread) {
                    stopped.extend(self.waiting.is_empty().then_some(state));
                    break;
                }
                let profile = self.profile;
                let footprint = |state: &State| Footprint::of_step(state, profile, thread);
                if !std::mem::take(&mut is_expanded) && state.active().len() > 1 {
                    let later = self.run_conflicts(&state, thread, footprint, &mut seen)?;
                    forks.extend(later.into_iter().map(|state| (state, true)));
                }
                let choices = state.choices(self.profile, thread);
                if choices == 0 || (choices > 1 && !seen.insert(!state.digest())) {
                    break;
                }
                let is_last = self.record_step(thread, || footprint(&state));
                for choice in 1..choices {
                    self.count_visit()?;
                    let mut fork = state.clone();
                    fork.step(self.profile, thread, choice);
                    if is_last { stopped.push(fork) } else { forks.push((fork, false)) }
                }
                state.step(self.profile, thread, 0);
                if is_last {
                    stopped.push(state);
                    break;
                }
            }
        }
        Ok(())
    }

    /// The states not yet `seen` in which other threads have advanced before the next action of
    /// `thread`, each as far as a step that conflicts with it.
    pub fn run_conflicts(
        &mut self,
        state: &State,
        thread: ThreadId,
        footprint: impl Fn(&State) -> Footprint,
        seen: &mut FxHashSet<u64>,
    ) -> Outcome<Vec<State>> {
        let (mut found, mut fresh) = (Vec::new(), Vec::new());
        self.run_one_conflict(state, thread, footprint(state), &mut fresh)?;
        for next in 0.. {
            found.extend(fresh.drain(..).filter(|state| seen.insert(state.digest())));
            let Some(state) = found.get(next) else { break };
            self.run_one_conflict(state, thread, footprint(state), &mut fresh)?;
        }
        Ok(found)
    }

    fn run_one_conflict(
        &mut self,
        state: &State,
        thread: ThreadId,
        mut footprint: Footprint,
        found: &mut Vec<State>,
    ) -> Outcome {
        // A step that conflicts with a waiting thread's too is tried on behalf of that thread.
        footprint.0.retain(|it| !self.waiting.iter().any(|(_, deferred)| deferred.covers(*it)));
        if footprint.0.is_empty() {
            return Ok(());
        }
        let mut pending = PendingEffects::new(state, self.profile);
        for &other in state.active() {
            if other != thread && self.waiting.iter().all(|(waiter, _)| *waiter != other) {
                pending.add(other);
            }
        }
        let conflicting = pending.retain_conflicts(&mut footprint);
        if conflicting.is_empty() {
            return Ok(());
        }
        self.waiting.push((thread, footprint));
        for other in conflicting {
            self.count_visit()?;
            self.run([state.clone()], other, found)?;
        }
        self.waiting.pop();
        Ok(())
    }

    /// Counts the step, and returns whether it conflicts with the innermost deferred step.
    fn record_step(&mut self, thread: ThreadId, footprint: impl FnOnce() -> Footprint) -> bool {
        let Some((_, deferred)) = self.waiting.last() else { return false };
        match self.advanced.iter_mut().find(|(other, _)| *other == thread) {
            Some((_, steps)) => *steps += 1,
            None => self.advanced.push((thread, 1)),
        }
        footprint().conflicts_with(deferred)
    }

    fn count_visit(&mut self) -> Outcome {
        self.visits += 1;
        if self.visits > MAX_VISITS { Err(Verdict::TooManyStates) } else { Ok(()) }
    }

    /// Sorts the states, and drops repeats and those that another reaches by one thread's silent
    /// steps. They arise where steps that might have conflicted turned out to commute.
    pub fn minimize(&self, states: &mut Vec<State>) {
        if states.len() < 2 {
            return;
        }
        let mut keyed: Vec<_> = states.drain(..).map(|state| (state.digest(), state)).collect();
        // For each state, the thread whose steps last led to it from another.
        let mut reached_by: FxHashMap<u64, ThreadId> = FxHashMap::default();
        let mut kept = FxHashSet::default();
        keyed.retain(|(digest, _)| kept.insert(*digest));
        for &(thread, steps) in &self.advanced {
            for (digest, state) in &keyed {
                if reached_by.get(digest) == Some(&thread) || !state.active().contains(&thread) {
                    continue;
                }
                let mut later = state.clone();
                for _ in 0..steps {
                    if later.choices(self.profile, thread) == 0 {
                        break;
                    }
                    later.step(self.profile, thread, 0);
                    let digest = later.digest();
                    if kept.contains(&digest) && reached_by.insert(digest, thread) == Some(thread) {
                        break;
                    }
                }
            }
        }
        keyed.retain(|(digest, _)| !reached_by.contains_key(digest));
        keyed.sort_by_cached_key(|(digest, _)| *digest);
        states.extend(keyed.into_iter().map(|(_, state)| state));
    }
}
