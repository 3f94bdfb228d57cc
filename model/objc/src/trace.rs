//! The record of one execution, for a person to read.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering;

use archeck_base::{AccessOrigin, Ownership, Queue, Span};
use archeck_reference::{Call, Callback, Event, ObjectId, Slot, ThreadId, Value};
use archeck_runtime::{Layout, SideRecord};
use rustc_hash::FxHashMap;

use crate::entry_points::{get_object, get_operands};
use crate::{CallStack, LockId};

/// How many steps a trace keeps. A longer execution loses its first ones.
pub const KEPT_STEPS: usize = 50_000;

/// How many of the lost steps it keeps after all, because they concern the watched object.
const KEPT_EARLIER: usize = 5_000;

/// What happened in one execution.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The last steps, in order.
    pub steps: VecDeque<Step>,
    /// How many came before those.
    pub dropped: u64,
    /// The object that the trace is about.
    pub watched: Option<ObjectId>,
    /// The last of the dropped steps that concern it.
    pub earlier: VecDeque<Step>,
    /// How to read an isa, if the runtime is the built-in one. Then the counts are the runtime's
    /// own, and otherwise they are the model's.
    pub layout: Option<&'static Layout>,
    /// Every object that was made.
    pub objects: BTreeMap<ObjectId, ObjectInfo>,
    /// Each tagged value, as the program would write it.
    pub tagged: BTreeMap<u64, String>,
    /// The name of each thread, by its number.
    pub threads: Vec<String>,
    /// The thread that advances the clock, if one was started.
    pub clock_thread: Option<ThreadId>,
    /// The names of a compiled program's association keys, from key 1.
    pub keys: Vec<String>,
    /// The label of each queue that the program created.
    pub queues: FxHashMap<Queue, String>,
}

/// One thing that a thread did.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Its index in the execution, from 0.
    pub number: u64,
    /// Who did it.
    pub thread: ThreadId,
    /// The statement being run.
    pub span: Span,
    /// In a compiled program, the calls that led to it.
    pub stack: CallStack,
    /// What kind of source code it came from.
    pub origin: AccessOrigin,
    /// How many runtime calls the thread was in. A call's own events count it.
    pub depth: u32,
    /// The innermost of those calls, unless that has called the program back.
    pub call: Option<Call>,
    /// The innermost callback that the thread was in.
    pub callback: Option<Callback>,
    /// What it did.
    pub action: Action,
}

/// The kinds of [`Step`].
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Something that the judge was told.
    Event(Event),
    /// The runtime used a word of an object.
    Access {
        /// How.
        operation: Operation,
        /// Which word.
        word: Word,
        /// What the word holds afterwards.
        bits: u64,
        /// Those bits as a value, if the word is a slot.
        value: Option<Value>,
    },
    /// A compiled program read or wrote something that is not a pointer to an object.
    Scalar {
        /// The object or the memory.
        owner: ObjectId,
        /// The field, as in "`Counter#1._total`".
        name: String,
        /// What it holds afterwards, sign-extended.
        value: i64,
        /// Whether that was written.
        is_write: bool,
    },
    /// A library did this, as in "signals OS_dispatch_semaphore#2".
    Library(Option<ObjectId>, String),
    /// A pointer to this object was copied as bytes into the variable with this name.
    RawCopy(ObjectId, String),
    /// A function left through a `return` statement that is not its last.
    EarlyReturn,
    /// An object's count changed. A dying object's is 0.
    Count {
        /// The object.
        object: ObjectId,
        /// Its count before.
        from: i64,
        /// And after.
        to: i64,
    },
    /// With every call returned, the watched object's count is for the first time not the model's.
    CountMismatch {
        /// The object.
        object: ObjectId,
        /// Its count in the runtime.
        runtime: i64,
        /// And in the model.
        model: i64,
    },
    /// An array or a timer stored a value, as its item with this index.
    Item(ObjectId, usize, Value),
    /// An object's entry in a side table changed to this.
    Table(ObjectId, SideEntry),
    /// The thread's pools changed to this.
    Pools(Box<Pools>),
    /// The thread touched this object after it was freed.
    FreedAccess(ObjectId),
    /// The thread took a lock.
    Lock(LockId),
    /// It unlocked one.
    Unlock(LockId),
    /// It started a thread.
    Spawn(ThreadId),
    /// It handed a block to a queue.
    Enqueue(Queue, Value),
    /// It threw an exception.
    Throw,
    /// It could have gone on, but another thread runs next.
    Preempted,
}

/// What a side table holds for one object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SideEntry {
    /// Its count and flags.
    pub record: SideRecord,
    /// How many weak slots are registered for it.
    pub weak_slots: usize,
}

/// The top of a thread's autorelease pools.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pools<V = Value> {
    /// The newest entries, oldest first: a value and its releases, or none where a pool starts.
    pub entries: Vec<Option<(V, usize)>>,
    /// How many entries lie below those.
    pub below: usize,
    /// The result that waits for its caller to claim it.
    pub parked: V,
}

/// The ways that a runtime uses a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// A load, which is atomic if it has an ordering.
    Load(Option<Ordering>),
    /// A store, likewise.
    Store(Option<Ordering>),
    /// A compare-and-swap that succeeded.
    Swap(Ordering),
    /// One that failed.
    FailedSwap,
}

/// A word of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// The isa.
    Isa(ObjectId),
    /// A slot.
    Slot(Slot),
    /// Another, by its offset from the isa: a header count, a block's flags, a cell's forwarding.
    Other(ObjectId, isize),
}

/// An object, as a report names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectInfo {
    /// Its class and its number in the execution, as in `Person#1`; for storage, its variable.
    pub label: String,
    /// A string's or number's value, as the program would write it.
    pub text: Option<String>,
    /// Its address.
    pub address: usize,
    /// The statement that made it.
    pub made: Span,
    /// In a compiled program, the calls that led there.
    pub stack: CallStack,
    /// The names of its slots, and how each holds its value.
    pub slots: Vec<(String, Ownership)>,
    /// What it is.
    pub kind: ObjectKind,
    /// Whether `label` has a number. Variables and constants have none, and no count.
    pub is_numbered: bool,
    /// Whether it is a block or a buffer that a library created for itself.
    pub is_library_internal: bool,
}

/// The kinds of object that reports tell apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    /// An instance of one of the program's classes, with that class's name.
    Instance(String),
    /// A block.
    Block,
    /// A `__block` cell, which starts on the heap with a count of 2.
    Cell,
    /// A timer.
    Timer,
    /// A compiled program's variable, or memory from `malloc`.
    Memory,
    /// Another of Foundation's objects, or a variable.
    Other,
}

impl Step {
    /// The slot that a step writes, and the value that it leaves there.
    pub fn get_store(&self) -> Option<(Slot, Value)> {
        match self.action {
            Action::Event(Event::Write(slot, value))
            | Action::Access {
                operation: Operation::Store(_) | Operation::Swap(_),
                word: Word::Slot(slot),
                value: Some(value),
                ..
            } => Some((slot, value)),
            _ => None,
        }
    }

    /// The slot that a step reads, and the value that it finds.
    pub fn get_load(&self) -> Option<(Slot, Value)> {
        match self.action {
            Action::Event(Event::Read(slot, value))
            | Action::Access {
                operation: Operation::Load(_),
                word: Word::Slot(slot),
                value: Some(value),
                ..
            } => Some((slot, value)),
            _ => None,
        }
    }

    /// Whether it is part of the cleanup of what its statement declared.
    pub fn is_cleanup(&self) -> bool {
        self.origin == AccessOrigin::Cleanup
    }
}

impl Trace {
    /// Every step that was kept, in order.
    pub fn iter_steps(&self) -> impl DoubleEndedIterator<Item = &Step> {
        self.earlier.iter().chain(&self.steps)
    }

    pub(crate) fn push(&mut self, step: Step) {
        if self.steps.len() == KEPT_STEPS {
            self.dropped += 1;
            let is_watched = |it: &Step| it.action.objects().any(|id| Some(id) == self.watched);
            self.earlier.extend(self.steps.pop_front().filter(is_watched));
            if self.earlier.len() > KEPT_EARLIER {
                self.earlier.pop_front();
            }
        }
        self.steps.push_back(step);
    }
}

impl Action {
    /// The objects that it names, the owners of its slots included.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + use<> {
        let one = |id| [Some(id), None, None];
        let named = match *self {
            Self::Event(Event::Call(call)) => {
                let ([slot, _], [first, second]) = get_operands(call);
                [slot.map(|it| it.owner), get_object(first), get_object(second)]
            }
            Self::Event(Event::Read(slot, value) | Event::Write(slot, value))
            | Self::Access { word: Word::Slot(slot), value: Some(value), .. } => {
                [Some(slot.owner), get_object(value), None]
            }
            Self::Item(owner, _, value) => [Some(owner), get_object(value), None],
            Self::Event(Event::Use(value) | Event::Return(value) | Event::Leave(value))
            | Self::Enqueue(_, value) => [get_object(value), None, None],
            Self::Event(
                Event::Forwarded { cell: from, to }
                | Event::Enter(Callback::CopyHelper { to, from }),
            ) => [Some(from), Some(to), None],
            Self::Event(
                Event::Made(id, _)
                | Event::ScopeEnded(id)
                | Event::Freed(id)
                | Event::Enter(
                    Callback::Dealloc(id)
                    | Callback::Destruct { object: id, .. }
                    | Callback::Copy(id)
                    | Callback::DisposeHelper(id),
                ),
            )
            | Self::Access { word: Word::Isa(id) | Word::Other(id, _), .. }
            | Self::Count { object: id, .. }
            | Self::CountMismatch { object: id, .. }
            | Self::Table(id, _)
            | Self::Scalar { owner: id, .. }
            | Self::Library(Some(id), _)
            | Self::RawCopy(id, _)
            | Self::FreedAccess(id) => one(id),
            _ => [None; 3],
        };
        named.into_iter().flatten()
    }
}
