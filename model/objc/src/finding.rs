//! What an execution can end in.

use archeck_base::{FindingKind, Heap, Span};
use archeck_reference::{Divergence, ObjectId, Slot, ThreadId};
use archeck_runtime::Mark;

use crate::{AddressReuse, CallStack, Limit, Schedule};

/// The result of one execution.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// How it ended.
    pub end: End,
    /// The unordered accesses to the program's slots, one for each pair of statements.
    pub races: Vec<Race>,
    /// The runtime's rare paths that it took.
    pub marks: Marks,
    /// How many instructions it ran.
    pub steps: u64,
    /// How many IR instructions those were, in a compiled program.
    pub instruction_count: u64,
    /// What a compiled program printed.
    pub output: Output,
    /// What it was cut short for, with [`Limit::UnsupportedApi`].
    pub unsupported: Option<Box<Unsupported>>,
    /// How many of its points had more than one enabled thread.
    pub choices: u32,
    /// The platform behaviour that could have changed it.
    pub dependencies: Dependencies,
    /// Whether it deferred starting a thread because too many were alive, which hides schedules.
    pub is_throttled: bool,
    /// Whether the program may have faulted unseen, which would excuse any defect of the runtime's.
    pub suspect: bool,
}

/// What a program printed, up to [`limits::OUTPUT`](crate::limits::OUTPUT) bytes on each stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// Its standard output.
    pub standard: Vec<u8>,
    /// Its standard error, with `NSLog`.
    pub error: Vec<u8>,
}

/// Something that a program reached, and that the checker does not model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    /// Its name, as in `fopen` or `-[NSString sizeWithFont:]`.
    pub name: String,
    /// The calls that reached it.
    pub stack: CallStack,
}

bitflags::bitflags! {
    /// The rules of the model that have excluded some behaviour of a compiled program.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Assumptions: u16 {
        /// No timer fired early, because the program's timing is punctual.
        const PUNCTUAL_TIMERS = 1;
        /// A wait's timeout could expire only when no thread could run.
        const PUNCTUAL_TIMEOUTS = 1 << 1;
        /// At most [`limits::EARLY_TIMERS`](crate::limits::EARLY_TIMERS) timers fired early.
        const EARLY_TIMER_COUNT = 1 << 2;
        /// Timers stopped after [`limits::FINAL_TIMER_ROUNDS`](crate::limits::FINAL_TIMER_ROUNDS).
        const TIMER_ROUNDS = 1 << 3;
        /// A loop let other threads run after [`limits::LOOP_ITERATIONS`](crate::limits::LOOP_ITERATIONS)
        /// or [`limits::POLLS`](crate::limits::POLLS).
        const FAIR_LOOPS = 1 << 4;
        /// Atomics with weaker orderings ran as sequentially consistent ones.
        const SEQUENTIAL_CONSISTENCY = 1 << 5;
        /// A function that returns random numbers gave one fixed sequence.
        const FIXED_RANDOM_NUMBERS = 1 << 6;
        /// A condition variable woke spuriously only in a pass with early timers, in a wait with no
        /// timeout, and never twice in a row.
        const SPURIOUS_WAKEUPS = 1 << 7;
        /// Some files of a test's program did not compile, so their categories replaced no method.
        const OMITTED_FILES = 1 << 8;
        /// Every stack had one nominal address and size, and every frame one size.
        const NOMINAL_STACK = 1 << 13;
        /// A test ended early, through `XCTSkip`.
        const SKIPPED_TEST = 1 << 14;
        /// There was no leak check, because a test threw an exception on purpose.
        const UNCHECKED_LEAKS = 1 << 15;
    }
}

/// The platform behaviour that an execution depended on, and that a check must therefore vary.
#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    /// Some allocation would have had another address under [`Heap::Reuse`].
    pub heap_policy: bool,
    /// The store sentinel could have been visible in a slot.
    pub sentinel: bool,
    /// A block waited because of the global queue's width.
    pub width: bool,
    /// A runtime under test made a weak compare-and-swap, which could have failed spuriously.
    pub spurious_failures: bool,
    /// A pointer to a freed object was compared with an object that could have taken its address.
    pub addresses: Vec<AddressReuse>,
    /// The same for two things on a stack, whose addresses a compiler chooses.
    pub stack_addresses: bool,
    /// A timer, a sleep or a timeout could have come early.
    pub timing: bool,
    /// What was assumed instead of varied.
    pub assumptions: Assumptions,
}

/// How an execution ended.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// The program ran to its end, and the audit found nothing.
    Clean,
    /// It has a finding.
    Found(Box<Finding>),
    /// It passed a limit, and shows nothing.
    CutShort(Limit),
    /// The policy or the clock stopped it.
    Abandoned,
}

impl Outcome {
    /// The finding that ended the execution.
    pub fn finding(&self) -> Option<&Finding> {
        match &self.end {
            End::Found(finding) => Some(finding),
            _ => None,
        }
    }
}

/// A fault of the program's or of the runtime's, with the schedule that replays it.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// What kind of fault.
    pub kind: FindingKind,
    /// One sentence, with no full stop. It may quote the program's names and strings.
    pub message: String,
    /// Structured data about the fault.
    pub detail: Detail,
    /// The thread that faulted.
    pub thread: ThreadId,
    /// The statement that faulted. For a leak, the one that made the object.
    pub span: Span,
    /// In a compiled program, the calls that led to that statement.
    pub stack: CallStack,
    /// The object concerned.
    pub object: Option<ObjectId>,
    /// The interleaving.
    pub schedule: Schedule,
    /// The heap policy.
    pub heap: Heap,
    /// How many threads had started, the main one included.
    pub threads: usize,
    /// How many switches left a thread that could have continued.
    pub preemptions: u32,
}

/// The details of a [`Finding`].
#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    /// There is only the message.
    None,
    /// What the runtime did, beside what the model allowed.
    Model(Divergence),
    /// The runtime broke a rule of the machine's.
    Machine(Breach),
    /// Why the leaked objects are alive. What only these keep alive is not listed.
    Leaks(Vec<Leak>),
    /// Every thread that waits.
    Deadlock(Vec<Waiter>),
    /// The other access of a `collection-race`.
    ConflictingAccess {
        /// Its thread.
        thread: ThreadId,
        /// Its statement.
        span: Span,
        /// In a compiled program, the calls that led there.
        stack: CallStack,
        /// Whether it changes the collection.
        is_write: bool,
    },
}

impl Finding {
    /// Whether a call into the runtime did not return.
    pub fn is_hang(&self) -> bool {
        matches!(self.detail, Detail::Machine(Breach::Hang))
    }
}

/// The rules that a runtime must obey, besides the model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Breach {
    /// It touched or freed memory that was not allocated.
    Memory,
    /// It left two accesses without the happens-before order that they need.
    Ordering,
    /// It unlocked a lock that it did not hold, took two out of order, or waited for one for ever.
    Locking,
    /// It panicked, crashed or trapped.
    Crash,
    /// One of its calls did not end.
    Hang,
    /// It kept memory or a table entry that nothing needs.
    Residue,
}

impl Breach {
    /// Completes "the runtime ..." for a [`Self::Hang`].
    pub const HANG_DESCRIPTION: &str = "did not return from a call";
}

/// One reason for objects to be alive at the audit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leak {
    /// Which kind of reason.
    pub cause: LeakCause,
    /// The object that is kept alive first.
    pub object: ObjectId,
    /// The path, as in `View#1 -handler-> block#2 -v-> View#1`.
    pub description: String,
    /// The references on that path. A lost count has none.
    pub path: Vec<Edge>,
}

/// The kinds of [`Leak`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LeakCause {
    /// The object has counts that no reference accounts for.
    LostCount,
    /// The object holds itself, by way of others.
    Cycle,
    /// The run loop or an observer registration holds it, or it is associated with something immortal.
    Abandoned,
}

impl LeakCause {
    /// What reports call it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::LostCount => "lost count",
            Self::Cycle => "cycle",
            Self::Abandoned => "abandoned",
        }
    }
}

/// A reference that holds a count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The holder. None is the run loop or a tagged value.
    pub from: Option<ObjectId>,
    /// The property, capture, key or index.
    pub name: String,
    /// What it holds.
    pub to: ObjectId,
    /// For a capture of a compiled program, its first use in the block.
    pub span: Span,
}

/// A thread in a deadlock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiter {
    /// The thread.
    pub thread: ThreadId,
    /// Its statement.
    pub span: Span,
    /// In a compiled program, the calls that led there.
    pub stack: CallStack,
    /// What it waits for, as in "lock `a`, which thread 2 holds".
    pub waits_for: String,
    /// Whether that is its turn on a queue.
    pub waits_for_queue: bool,
}

/// Two accesses to one of the program's slots that nothing orders. It is a note, not a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    /// The slot.
    pub slot: Slot,
    /// Its name, as in `Person.name`.
    pub name: String,
    /// The write, and the access that followed it.
    pub spans: [Span; 2],
    /// In a compiled program, the calls that led to each.
    pub stacks: [CallStack; 2],
    /// Whether the values that were involved were tagged, and none of them an object.
    pub only_tagged: bool,
}

/// Adds a race to a list that has one entry for each pair of statements and name.
pub(crate) fn merge_race(races: &mut Vec<Race>, race: Race) {
    let [first, second] = race.spans;
    let same = |it: &&mut Race| {
        it.name == race.name && (it.spans == race.spans || it.spans == [second, first])
    };
    match races.iter_mut().find(same) {
        Some(known) => known.only_tagged &= race.only_tagged,
        None => races.push(race),
    }
}

/// A set of coverage marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks(u128);

const _: () = assert!(Mark::ALL.len() <= u128::BITS as usize);

impl Marks {
    /// Whether the mark was reached.
    pub fn contains(self, mark: Mark) -> bool {
        self.0 >> mark as u32 & 1 == 1
    }

    pub(crate) fn insert(&mut self, mark: Mark) {
        self.0 |= 1 << mark as u32;
    }
}

impl std::ops::BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
