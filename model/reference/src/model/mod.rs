//! The specification: a state, and the atomic steps that change it.
//!
//! A call puts [`Step`]s on its thread's stack. Most are silent: they happen at some moment before
//! the call returns, interleaved with those of other threads. The rest wait for an event.
//! Start with `step.rs`, which turns calls into steps; the other files each define a few steps.

mod blocks;
mod counting;
mod events;
mod pool;
mod properties;
mod step;
mod teardown;
mod weak;

use smallvec::SmallVec;

pub use blocks::forwarding;
pub use pool::Pool;
pub use step::{ExpectedEvent, LoadMode, Step};

use crate::shared::{Map, Shared, Stack, hash, sum};
use crate::*;

/// Everything that the model knows at one moment.
#[derive(Clone, Debug, Default)]
pub struct State {
    /// The objects that exist. Any other is freed or out of scope.
    pub objects: Map<ObjectId, Object>,
    /// The slots that are not nil.
    pub slots: Map<Slot, Value>,
    /// The weak slots that each object will zero.
    referrers: Map<(ObjectId, Slot), ()>,
    /// By owner and key.
    pub associations: Map<(Value, u32), Association>,
    /// Where each pool whose token the program kept was pushed.
    kept_pools: Map<u64, u32>,
    threads: SmallVec<[Shared<Thread>; 6]>,
    /// The threads whose next step is silent.
    active: SmallVec<[ThreadId; 8]>,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Object {
    pub kind: Kind,
    pub phase: Phase,
    /// While it lives, its count. Once it is dying, the retains that no release has matched.
    pub count: u64,
    /// The number of pool entries that may or may not hold a count of it, under a loose profile.
    pub uncertain_count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Instance(Counting),
    HeapBlock,
    HeapCell,
    Constant,
    GlobalBlock,
    StackBlock,
    StackCell,
    Storage,
}

/// An object's stage of deallocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Live,
    /// Its last release has happened.
    Dying,
    /// The runtime is tearing it down, and may miss a new weak reference.
    Disposing,
    /// Its associations are gone, and the runtime will miss a new one.
    Detached,
}

#[derive(Clone, Debug, Default)]
pub struct Thread {
    /// What is left of its calls, with the next step on top.
    pub steps: Stack<Step>,
    /// The slot whose property lock it holds.
    pub lock: Option<Slot>,
    pub pool: Pool,
}

/// A [`Fault`] without its thread, which is the one whose stack holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Misuse {
    kind: FaultKind,
    object: Option<ObjectId>,
    must_trap: bool,
}

/// Why a step did not happen.
enum StepError {
    Misuse(Misuse),
    /// A header-word count is full.
    Raise,
}

type Outcome<T = ()> = Result<T, StepError>;

/// A change to the state by one thread.
struct Transition<'a> {
    state: &'a mut State,
    profile: &'a Profile,
    thread: ThreadId,
}

impl ObjectId {
    pub(crate) const FIRST: Self = Self { thread: 0, serial: 0 };
}

impl Kind {
    pub fn is_counted(self) -> bool {
        matches!(self, Self::Instance(_) | Self::HeapBlock | Self::HeapCell)
    }

    fn is_block(self) -> bool {
        matches!(self, Self::HeapBlock | Self::GlobalBlock | Self::StackBlock)
    }
}

impl Misuse {
    pub fn by(self, thread: ThreadId) -> Fault {
        Fault { kind: self.kind, object: self.object, thread }
    }

    /// How the runtime has to stop, if it has to.
    pub fn trap(self) -> Option<RuntimeFault> {
        self.must_trap.then_some(match self.kind {
            FaultKind::BadPoolPop => RuntimeFault::TrappedPoolPop,
            _ => RuntimeFault::TrappedWeakStore,
        })
    }
}

fn misuse(kind: FaultKind, object: impl Into<Option<ObjectId>>) -> StepError {
    StepError::Misuse(Misuse { kind, object: object.into(), must_trap: false })
}

impl State {
    pub fn thread(&self, thread: ThreadId) -> Option<&Thread> {
        self.threads.get(usize::from(thread)).map(|thread| &**thread)
    }

    /// The threads that have a silent step to take.
    pub fn active(&self) -> &[ThreadId] {
        &self.active
    }

    #[inline]
    pub fn next_step(&self, thread: ThreadId) -> Option<&Step> {
        self.thread(thread)?.steps.last()
    }

    /// The faults that have stopped threads in the middle of their calls.
    pub fn faults(&self) -> impl Iterator<Item = Fault> {
        (0..).zip(&self.threads).filter_map(|(id, thread)| match thread.steps.last() {
            Some(Step::Await(ExpectedEvent::Fault(fault))) => Some(fault.by(id)),
            _ => None,
        })
    }

    /// The over-releases that are certain to occur, because a pool holds a freed object.
    /// Until then the modern scheme can coalesce it with a new object at the same address.
    pub fn find_dangling(&self, profile: &Profile) -> impl Iterator<Item = Fault> {
        let threads = (0..).zip(&self.threads).filter(|_| profile.scheme == Scheme::Modern);
        threads.flat_map(move |(thread, it)| {
            let freed = it.pool.objects().filter(|&id| self.objects.get(id).is_none());
            freed.map(move |id| Fault { kind: FaultKind::OverRelease, object: Some(id), thread })
        })
    }

    pub fn value_in(&self, slot: Slot) -> Value {
        self.slots.get(slot).copied().unwrap_or_default()
    }

    pub fn slots_of(&self, owner: ObjectId) -> impl Iterator<Item = (Slot, Value)> {
        self.slots.from(Slot { owner, index: 0 }).take_while(move |(slot, _)| slot.owner == owner)
    }

    pub fn associations_of(&self, owner: Value) -> impl Iterator<Item = Association> {
        let entries = self.associations.from((owner, 0));
        entries.take_while(move |(key, _)| key.0 == owner).map(|(_, association)| association)
    }

    /// The weak slots that `object` will zero, from those of `first_owner` on.
    pub fn referrers(&self, object: ObjectId, first_owner: ObjectId) -> impl Iterator<Item = Slot> {
        let entries = self.referrers.from((object, Slot { owner: first_owner, index: 0 }));
        entries.take_while(move |(key, ())| key.0 == object).map(|(key, ())| key.1)
    }

    /// A hash of the state, with thread `t` called `rename[t]`. States with one digest are equal.
    pub fn digest_renamed(&self, rename: &[ThreadId]) -> u64 {
        let threads = (0..).zip(&self.threads).map(|(id, thread): (ThreadId, _)| {
            match thread.get_or_compute_digest(Thread::digest) {
                0 => 0,
                digest => hash((rename.get(usize::from(id)).unwrap_or(&id), digest)),
            }
        });
        let heap = (self.objects.digest(), self.slots.digest(), self.referrers.digest());
        hash((heap, self.associations.digest(), self.kept_pools.digest(), sum(threads)))
    }

    pub fn digest(&self) -> u64 {
        self.digest_renamed(&[])
    }

    /// Runs `f` as a transition of thread `id`, and updates `active`.
    #[inline]
    fn apply<T>(&mut self, profile: &Profile, id: ThreadId, f: impl Fn(&mut Transition) -> T) -> T {
        if self.threads.len() <= usize::from(id) {
            self.threads.resize_with(usize::from(id) + 1, Shared::default);
        }
        let result = f(&mut Transition { state: self, profile, thread: id });
        let is_active = self.next_step(id).is_some_and(Step::is_silent);
        match self.active.iter().position(|&other| other == id) {
            None if is_active => self.active.push(id),
            Some(index) if !is_active => _ = self.active.swap_remove(index),
            _ => {}
        }
        result
    }
}

impl Thread {
    /// 0 for an idle thread with empty pools, so that it hashes like one that never started.
    fn digest(&self) -> u64 {
        if self.steps.last().is_none() && self.pool.is_empty() {
            return 0;
        }
        hash((self.steps.digest(), self.lock, self.pool.digest()))
    }
}

impl Transition<'_> {
    #[inline]
    fn thread_mut(&mut self) -> &mut Thread {
        self.state.threads[usize::from(self.thread)].make_mut()
    }

    /// Pushes `steps` so that they run next, in the order given.
    #[inline]
    fn push<const N: usize>(&mut self, steps: [Step; N]) {
        let stack = &mut self.thread_mut().steps;
        steps.into_iter().rev().for_each(|step| stack.push(step));
    }

    fn expect(&mut self, event: ExpectedEvent) {
        self.push([Step::Await(event)]);
    }

    #[inline]
    fn object(&self, id: ObjectId) -> Outcome<Object> {
        self.state.objects.get(id).copied().ok_or(misuse(FaultKind::UseAfterFree, id))
    }

    #[inline]
    fn object_mut(&mut self, id: ObjectId) -> Outcome<&mut Object> {
        self.state.objects.get_mut(id).ok_or(misuse(FaultKind::UseAfterFree, id))
    }

    /// Follows a pointer, unless it is nil or tagged.
    #[inline]
    fn touch(&self, value: Value) -> Outcome<Option<(ObjectId, Object)>> {
        match value {
            Value::Nil | Value::Bits(_) => Ok(None),
            Value::Object(id) => Ok(Some((id, self.object(id)?))),
            Value::Wild => Err(misuse(FaultKind::WildPointer, None)),
            Value::Sentinel => Err(misuse(FaultKind::SentinelRead, None)),
        }
    }

    fn read(&self, slot: Slot) -> Outcome<Value> {
        self.object(slot.owner).map(|_| self.state.value_in(slot))
    }

    fn write(&mut self, slot: Slot, value: Value) -> Outcome {
        self.object(slot.owner)?;
        match value {
            Value::Nil => _ = self.state.slots.remove(slot),
            _ => self.state.slots.insert(slot, value),
        }
        Ok(())
    }

    fn add_object(&mut self, id: ObjectId, kind: Kind, count: u64) {
        let object = Object { kind, phase: Phase::Live, count, uncertain_count: 0 };
        self.state.objects.insert(id, object);
    }

    /// Removes an object and its slots, when it is freed or its scope ends.
    fn remove_object(&mut self, id: ObjectId) {
        self.state.objects.remove(id);
        while let Some((slot, _)) = { self.state.slots_of(id).next() } {
            self.state.slots.remove(slot);
        }
    }
}
