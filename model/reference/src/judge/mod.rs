//! The online judge: checks a history against the model, one event at a time.

mod explanations;
mod explore;
mod footprint;
mod memo;
#[cfg(test)]
mod naive;
mod pending_effects;

use std::collections::BTreeMap;

use self::explanations::Explanations;
use self::memo::{Memo, NodeId};
use crate::model::{Phase, State};
use crate::*;

type Outcome<T = ()> = Result<T, Verdict>;

/// Adding an event to the memo takes about as long as this many hits save. Each hit adds one credit
/// and each insertion subtracts this many, so executions with little in common soon bypass the
/// memo.
const MISS_COST: u64 = 4;
/// The credit added for each execution, so that the memo can start to grow.
const CREDIT_PER_EXECUTION: u64 = 4 * MISS_COST;
/// The most credit that carries over to the next execution.
const MAX_CREDIT: u64 = 4096 * MISS_COST;

/// Checks the events of consecutive executions against the model.
#[derive(Debug)]
pub struct Judge {
    profile: Profile,
    memo: Memo,
    memoizing: bool,
    /// The execution's current node, or `None` once it bypasses the memo.
    node: Option<NodeId>,
    /// Memo hits, minus `MISS_COST` for each insertion.
    credit: u64,
    /// The execution's explanations while it bypasses the memo.
    detached: Explanations,
}

impl Judge {
    /// A judge at the start of an execution, with its memo on.
    pub fn new(profile: Profile) -> Self {
        let (memo, detached) = (Memo::new(), Explanations::default());
        Self { profile, memo, memoizing: true, node: Some(0), credit: 0, detached }
    }

    /// Turns the memo on or off, and restarts. It saves time when executions repeat events.
    #[must_use]
    pub fn memoizing(mut self, on: bool) -> Self {
        self.memoizing = on;
        self.restart();
        self
    }

    /// Starts the next execution, and keeps the memo.
    pub fn restart(&mut self) {
        if self.memo.is_full() {
            self.memo = Memo::new();
        }
        self.credit = MAX_CREDIT.min(self.credit + CREDIT_PER_EXECUTION);
        self.node = self.memoizing.then_some(0);
        if !self.memoizing {
            self.detached = Explanations::default();
        }
    }

    /// Takes the next event. After a verdict, only the queries and `restart` are meaningful.
    #[inline]
    pub fn observe(&mut self, thread: ThreadId, event: Event) -> Result<(), Verdict> {
        let Some(node) = self.node else {
            return self.detached.observe(&self.profile, thread, event);
        };
        match self.memo.follow(node, thread, &event) {
            Some(next) => (self.node, self.credit) = (Some(next), self.credit + 1),
            None => self.observe_miss(node, thread, event)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn observe_miss(&mut self, node: NodeId, thread: ThreadId, event: Event) -> Outcome {
        let mut next = self.memo.explanations(node).clone();
        let outcome = next.observe(&self.profile, thread, event);
        if outcome.is_ok() && self.credit >= MISS_COST && !self.memo.is_full() {
            self.credit -= MISS_COST;
            let next = self.memo.intern(next);
            self.memo.link(node, thread, event, next);
            self.node = Some(next);
        } else {
            (self.node, self.detached) = (None, next);
        }
        outcome
    }

    /// Decides whether the program or the runtime caused the runtime to stop on `thread`.
    pub fn blame(&mut self, thread: ThreadId, fault: RuntimeFault) -> Verdict {
        self.explanations().clone().blame(&self.profile, thread, fault)
    }

    /// Ends the execution, and returns the fault of any call that has certainly faulted but has
    /// neither returned nor been trapped.
    pub fn finish(&mut self) -> Result<(), Verdict> {
        self.explanations().unreported_fault().map_or(Ok(()), |fault| Err(Verdict::Program(fault)))
    }

    /// The latest fault that the program may have committed, although the events can be explained
    /// without it. From then on the runtime cannot be blamed. A legal program never has one.
    pub fn suspicion(&self) -> Option<Fault> {
        self.explanations().faults.last().copied()
    }

    /// Whether a counted object is still allocated. This is faster than [`Self::survivors`].
    pub fn has_counted_survivors(&self) -> bool {
        let Some(state) = self.get_best_state() else { return false };
        state.objects.from(ObjectId::FIRST).any(|(_, object)| object.kind.is_counted())
    }

    /// Every allocated object, in order, according to the state with the fewest faults.
    pub fn survivors(&self) -> Vec<Survivor> {
        let Some(state) = self.get_best_state() else { return Vec::new() };
        let owners = state.associations.from((Value::Nil, 0)).map(|((owner, _), _)| (owner, None));
        let objects = state.objects.from(ObjectId::FIRST);
        let counts =
            objects.map(|(id, it)| (Value::Object(id), it.kind.is_counted().then_some(it.count)));
        let mut survivors: BTreeMap<_, _> = owners.collect();
        survivors.extend(counts);
        let list_slots = |id| state.slots_of(id).map(|(slot, it)| (slot.index, it)).collect();
        let describe = |(value, count)| {
            let slots = if let Value::Object(id) = value { list_slots(id) } else { Vec::new() };
            Survivor { value, count, slots, associations: state.associations_of(value).collect() }
        };
        survivors.into_iter().map(describe).collect()
    }

    /// The count of a counted object that has not been freed. A dying object's is 0.
    pub fn count(&self, object: ObjectId) -> Option<CountRange> {
        let objects = self.explanations().states.iter().filter_map(|it| it.objects.get(object));
        let ranges = objects.filter(|object| object.kind.is_counted()).map(|object| {
            let least = if object.phase == Phase::Live { object.count } else { 0 };
            CountRange { least, most: least + u64::from(object.uncertain_count) }
        });
        ranges.reduce(|a, b| CountRange { least: a.least.min(b.least), most: a.most.max(b.most) })
    }

    /// A hash of the judge's state, with thread `t` renamed to `rename[t]`. Objects, and threads
    /// past the end of `rename`, keep their ids.
    pub fn fingerprint(&mut self, rename: &[ThreadId]) -> u64 {
        match self.node {
            Some(node) => self.memo.digest(node, rename),
            None => self.detached.digest(rename),
        }
    }

    fn explanations(&self) -> &Explanations {
        self.node.map_or(&self.detached, |node| self.memo.explanations(node))
    }

    fn get_best_state(&self) -> Option<&State> {
        self.explanations().states.iter().min_by_key(|state| state.faults().count())
    }
}
