//! The set of model states that explain the events so far, and the blame rule.

use rustc_hash::FxHashSet;

use super::Outcome;
use super::explore::Explorer;
use super::footprint::Footprint;
use crate::model::State;
use crate::shared::{hash, sum};
use crate::*;

/// The most states that may be kept from one event to the next.
const MAX_STATES: usize = 20_000;
/// How many of the latest faults are remembered, to choose among when the runtime stops.
const MAX_FAULTS: usize = 8;

/// Every way to explain the events so far.
#[derive(Clone, Debug)]
pub struct Explanations {
    /// Each represents every state that it reaches by silent steps.
    pub states: Vec<State>,
    /// The faults that the program may have committed, oldest first. Each explains what followed.
    pub faults: Vec<Fault>,
}

impl Default for Explanations {
    fn default() -> Self {
        Self { states: vec![State::default()], faults: Vec::new() }
    }
}

impl Explanations {
    pub fn digest(&self, rename: &[ThreadId]) -> u64 {
        let faults = self.faults.iter().fold(0, |digest, &fault| {
            let thread = rename.get(usize::from(fault.thread)).copied().unwrap_or(fault.thread);
            hash((digest, Fault { thread, ..fault }))
        });
        sum(self.states.iter().map(|state| state.digest_renamed(rename))).wrapping_add(faults)
    }

    pub fn observe(&mut self, profile: &Profile, thread: ThreadId, event: Event) -> Outcome {
        if let [state] = &mut self.states[..]
            && state.active().iter().all(|&active| active == thread)
        {
            while state.choices(profile, thread) == 1 {
                state.step(profile, thread, 0);
            }
            match state.accept(profile, thread, event) {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(fault) => return Err(Verdict::Program(fault)),
            }
        }
        self.observe_concurrent(profile, thread, event)
    }

    #[inline(never)]
    fn observe_concurrent(&mut self, profile: &Profile, thread: ThreadId, event: Event) -> Outcome {
        let mut explorer = Explorer::new(profile);
        let mut ready = Vec::with_capacity(self.states.len());
        explorer.run(self.states.drain(..), thread, &mut ready)?;
        let mut seen = FxHashSet::default();
        for index in 0..ready.len() {
            let footprint = |state: &State| Footprint::of_event(state, profile, event);
            let later = explorer.run_conflicts(&ready[index], thread, footprint, &mut seen)?;
            ready.extend(later);
        }

        let (mut faults, mut refuted) = (Vec::new(), Vec::new());
        for mut state in ready {
            match state.accept(profile, thread, event) {
                Ok(true) => self.states.push(state),
                Ok(false) => refuted.push(state),
                Err(fault) => faults.push(fault),
            }
        }
        self.record_faults(faults);
        if self.states.is_empty() {
            self.states = refuted;
            return Err(self.decide_verdict(profile, thread, Behaviour::Event(event)));
        }
        explorer.minimize(&mut self.states);
        if self.states.len() > MAX_STATES { Err(Verdict::TooManyStates) } else { Ok(()) }
    }

    pub fn blame(mut self, profile: &Profile, thread: ThreadId, stop: RuntimeFault) -> Verdict {
        let states = std::mem::take(&mut self.states);
        let limit = Explorer::new(profile).run(states, thread, &mut self.states).err();
        limit.unwrap_or_else(|| self.decide_verdict(profile, thread, Behaviour::Fault(stop)))
    }

    /// The fault that has stopped a call in every state, if there is one in each.
    pub fn unreported_fault(&self) -> Option<Fault> {
        let faults: Option<Vec<_>> = self.states.iter().map(|it| it.faults().min()).collect();
        faults?.into_iter().min()
    }

    /// Decides who caused a behaviour that no state explains. In each, `thread` has no silent step.
    fn decide_verdict(&self, profile: &Profile, thread: ThreadId, observed: Behaviour) -> Verdict {
        let matches = |fault: &&Fault| match observed {
            Behaviour::Event(_) => true,
            Behaviour::Fault(stop) => causes_stop(**fault, stop),
        };
        // A fault of `thread` does not explain a further event: the runtime had to trap it.
        let is_cause = |it: &Fault| it.thread != thread || matches!(observed, Behaviour::Fault(_));
        let faults_in = |states: &[State]| {
            let mut faults = Vec::from_iter(states.iter().flat_map(State::faults).filter(is_cause));
            faults.sort_by_key(|&fault| (fault.thread != thread, fault));
            faults
        };

        let dangling_in =
            |states: &[State]| states.iter().flat_map(|it| it.find_dangling(profile)).min();

        let mut dangling = dangling_in(&self.states);
        let mut candidates = faults_in(&self.states);
        let own = candidates.iter().take_while(|fault| fault.thread == thread).count();
        candidates.splice(own..own, self.faults.iter().rev().copied());
        let mut others: Vec<_> = self.states.iter().flat_map(State::active).copied().collect();
        others.sort_unstable();
        others.dedup();
        // A faulting call need never return, so the other pending calls are run forward too.
        for other in others {
            if candidates.iter().any(|fault| matches(&fault)) {
                break;
            }
            let mut later = Vec::new();
            let states = self.states.iter().cloned();
            if let Err(limit) = Explorer::new(profile).run(states, other, &mut later) {
                return limit;
            }
            candidates.extend(faults_in(&later));
            dangling = dangling.or_else(|| dangling_in(&later));
        }
        let fault = candidates.iter().find(matches).or(candidates.first());
        if let Some(&fault) = fault.or(dangling.as_ref()) {
            return Verdict::Program(fault);
        }

        let mut allowed: Vec<_> =
            self.states.iter().filter_map(|state| state.allowed(thread, observed)).collect();
        allowed.sort_unstable();
        allowed.dedup();
        Verdict::Divergence(Box::new(Divergence { thread, observed, allowed }))
    }

    fn record_faults(&mut self, mut faults: Vec<Fault>) {
        if faults.is_empty() {
            return;
        }
        // The least fault comes last and is preferred, so that an over-release is reported.
        faults.sort_unstable_by(|a, b| b.cmp(a));
        faults.dedup();
        self.faults.retain(|fault| !faults.contains(fault));
        self.faults.extend(faults);
        self.faults.drain(..self.faults.len().saturating_sub(MAX_FAULTS));
    }
}

/// Whether the program's `fault` would make a runtime stop with `stop`.
fn causes_stop(fault: Fault, stop: RuntimeFault) -> bool {
    match stop {
        RuntimeFault::TouchedDead(id) => fault.object == Some(id),
        RuntimeFault::TouchedWild => {
            matches!(fault.kind, FaultKind::WildPointer | FaultKind::SentinelRead)
        }
        RuntimeFault::TrappedWeakStore => fault.kind == FaultKind::WeakToDeallocating,
        RuntimeFault::TrappedPoolPop => fault.kind == FaultKind::BadPoolPop,
        RuntimeFault::Other => true,
    }
}
