//! The judge's results.

use crate::{Event, Holding, ObjectId, ThreadId, Value};

/// Why an execution cannot continue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The program broke a rule.
    Program(Fault),
    /// The runtime did something that the model does not allow.
    Divergence(Box<Divergence>),
    /// Too many model states could explain the events, so the execution is inconclusive.
    TooManyStates,
}

/// A step of the program's that the model rejects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fault {
    /// Which rule it broke.
    pub kind: FaultKind,
    /// The object that was misused, if there is one.
    pub object: Option<ObjectId>,
    /// The thread that took the step.
    pub thread: ThreadId,
}

/// The rules that a program can break.
///
/// The model forgets an object once it is gone, so it reports the use or release of a stack
/// record after its scope like that of any freed object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FaultKind {
    /// A release of a freed object, or an unmatched release of a dying one.
    OverRelease,
    /// Any other use of a freed object.
    UseAfterFree,
    /// A use of a stack record after its scope, for a caller that can tell it from a freed object.
    UseAfterScope,
    /// A weak reference formed to a deallocating object.
    WeakToDeallocating,
    /// A pop of a token that is not an open pool of this thread.
    BadPoolPop,
    /// A use of a pointer to no object.
    WildPointer,
    /// A use of [`Value::Sentinel`].
    SentinelRead,
}

/// How the runtime stopped in the middle of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RuntimeFault {
    /// It touched an object that was freed or out of scope.
    TouchedDead(ObjectId),
    /// It touched an address that is in no object.
    TouchedWild,
    /// It rejected a weak store of a deallocating object.
    TrappedWeakStore,
    /// It rejected a pool's token.
    TrappedPoolPop,
    /// Anything else, such as a crash or a panic.
    Other,
}

/// What the runtime did, beside what it could have done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    /// The thread that did it.
    pub thread: ThreadId,
    /// What it did.
    pub observed: Behaviour,
    /// What the model allowed that thread to do next, without repeats. It is empty if the thread
    /// should have waited, or was not in the runtime at all.
    pub allowed: Vec<Behaviour>,
}

/// One visible thing that a thread does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Behaviour {
    /// It continues, with this event.
    Event(Event),
    /// It stops.
    Fault(RuntimeFault),
}

/// The least and the greatest count that an object can have, given the events so far.
///
/// They differ only while calls are pending, and then they are a guide and not a bound: a call
/// that has been made is not counted until something shows that it took effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountRange {
    /// The least count among the states that the judge holds.
    pub least: u64,
    /// The greatest.
    pub most: u64,
}

/// A value that still exists, and what it refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Survivor {
    /// An object, or the bits of a tagged value that owns associations.
    pub value: Value,
    /// Its count. Tagged values, constants, stack records and storage have none.
    pub count: Option<u64>,
    /// Its slots that are not nil, by ascending index. Weak slots are among them, and so is
    /// a stack cell's heap copy, at `u32::MAX`.
    pub slots: Vec<(u32, Value)>,
    /// Its associations, by ascending key.
    pub associations: Vec<Association>,
}

/// A value associated with an owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Association {
    /// The key.
    pub key: u32,
    /// The value, which is not nil.
    pub value: Value,
    /// How it is held.
    pub holding: Holding,
    /// Whether the getter retains and autoreleases it.
    pub atomic: bool,
}
