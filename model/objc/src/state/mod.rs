//! Everything that changes in an execution, beside the interpreter's registers.

mod access;
mod addresses;
pub mod calls;
pub mod clock;
mod collections;
pub mod contents;
mod leaks;
mod naming;
pub mod objects;
pub mod queues;
mod reachability;
pub mod recorder;
mod sharing;
mod simulation;
mod stacks;
mod termination;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use archeck_base::{FindingKind, FunctionId, Heap, Queue};
use archeck_engine::{Budget, ConflictLog, Epoch, Machine, Origin, digest};
use archeck_reference::{Call, Judge, ObjectId, Profile, ThreadId, Value};
use archeck_runtime::{LockName, THREAD_WORDS};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::clock::{Clock, Deadline};
use self::collections::CollectionAccesses;
use self::contents::ContentsTable;
use self::objects::Objects;
use self::queues::DispatchState;
use self::recorder::Recorder;
use crate::trace::Action;
use crate::{
    CallStack, Dependencies, End, LockId, Marks, Output, ProgramInfo, Race, Schedule, Strictness,
    Unsupported, Variant, limits,
};

/// The registers of an interpreter's threads, which are part of a state's hash.
pub trait Stacks {
    /// Drops what an earlier thread with this number left.
    fn clear(&self, thread: ThreadId);
    /// Visits the handshake site and the live registers of each frame, outermost first.
    fn visit_frames(&self, thread: ThreadId, visit: &mut dyn FnMut(u32, &[Value]));

    /// The same for an interpreter whose registers are bits: visits all that a thread may still read.
    fn visit_words(&self, _thread: ThreadId, _visit: &mut dyn FnMut(u64)) {}

    /// Visits its local variables. In a function that never returns, one that nothing reads still owns its value.
    fn visit_variables(&self, _thread: ThreadId, _visit: &mut dyn FnMut(u64)) {}
}

/// Its buffers are kept from one execution to the next.
pub struct State {
    pub machine: Machine,
    pub program: Arc<ProgramInfo>,
    pub profile: Profile,
    stacks: Rc<dyn Stacks>,
    pub is_transparent: bool,
    /// Whether the subject is the built-in runtime, whose use of the host is known to be complete.
    pub is_builtin: bool,
    /// At least the threads that have started.
    pub threads: Vec<Thread>,
    pub objects: Objects,
    pub contents: ContentsTable,
    pub dispatch: DispatchState,
    pub clock: Clock,
    /// The call stacks that [`Origin`]s name.
    call_stacks: RefCell<FxHashMap<u64, CallStack>>,
    pub judge: Judge,
    pub budget: Budget,
    /// The instructions after which an execution is cut short.
    pub max_steps: u64,
    pub run: Execution,
}

/// The part of the [`State`] that is reset for each execution.
#[derive(Default)]
pub struct Execution {
    /// `None` if it is running, or the policy has abandoned it.
    pub end: Option<End>,
    pub variant: Variant,
    /// Whether a rule that depends on [`Strictness`] has made a difference.
    depends_on_strictness: bool,
    pub dependencies: Dependencies,
    pub steps: u64,
    /// The IR instructions that a compiled program has run.
    pub instruction_count: u64,
    /// The bytes that its libraries have taken for [`Contents`](crate::contents::Contents).
    pub contents_size: u64,
    pub output: Output,
    pub unsupported: Option<Box<Unsupported>>,
    /// The most blocks that the global queue has run at once.
    peak_width: u32,
    pub is_throttled: bool,
    /// How many blocks queues have submitted to themselves.
    pub resubmission_count: u32,
    /// The runtime's token for each pool that the program keeps, by its name.
    pub kept_pools: BTreeMap<u64, usize>,
    /// Whether the main thread has had nothing more to clean up since it last asked.
    pub is_settled: bool,
    pub max_dealloc_depth: u32,
    /// The first entry point in which a transparent subject bypassed the host.
    bypassing_call: Option<&'static str>,
    /// How many allocations the subject made as it started, which it never has to free.
    pub startup_allocation_count: usize,
    collection_accesses: CollectionAccesses,
    pub external: ExternalMemory,
    pub marks: Marks,
    pub races: Vec<Race>,
    pub conflicts: Option<Box<ConflictLog>>,
    pub recorder: Option<Box<Recorder>>,
    /// The hashes of the local states that threads have been in, if they are being collected.
    pub local_states: Option<FxHashSet<u64>>,
}

/// For a subject's own memory, what the checked heap would keep beside its words.
#[derive(Default)]
pub struct ExternalMemory {
    /// Each atomic word's handle in the happens-before order.
    pub words: FxHashMap<usize, u32>,
    /// Each thread's last release of an object, which its dealloc must be ordered after.
    pub releases: FxHashMap<ObjectId, SmallVec<[Epoch; 4]>>,
}

/// What a thread was started for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Main,
    Body(FunctionId),
    Worker(Queue),
    /// It fires the timers.
    Clock,
}

/// What a thread is waiting for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Condition {
    #[default]
    Nothing,
    Lock(LockId),
    /// As a worker, a block to run.
    Work,
    /// Its turn on a queue.
    Sync(Queue),
    /// A block on the main queue, or every other thread finished or idle.
    Join,
    /// Room for another thread.
    FreeThread,
    /// A change to an owner's contents, with its description.
    Contents(Value, &'static str),
    /// As a run loop, a job on one of its queues.
    Jobs([Option<Queue>; 2]),
    /// The same after `main` has returned, or else the end of all activity.
    Completion([Option<Queue>; 2]),
    /// In a busy wait, a state whose progress hash is not this one. Unless the loop
    /// `is_confirmed`, other threads ran during its cycle and may have undone a change that it read.
    Progress {
        hash: u64,
        is_confirmed: bool,
    },
    /// A moment at which no other thread can run.
    Stall,
    /// Its deadline.
    Sleep,
    /// As the clock, a timer to fire.
    Timers,
}

/// A call into the runtime that has not returned.
#[derive(Clone, Debug)]
pub struct ActiveCall {
    pub call: Call,
    /// The judge is told of a call only at its first shared access: the later, the stricter.
    is_announced: bool,
    /// Whether it is waiting for a callback to return.
    pub is_suspended: bool,
    access_count: u64,
    /// Whether it has written to the host's memory or taken one of its locks.
    has_written: bool,
    /// The addresses of the shared objects that it wrote to.
    changed: SmallVec<[usize; 2]>,
}

#[derive(Debug, Default)]
pub struct Thread {
    pub role: Role,
    /// The arguments of its body, until that begins.
    pub arguments: SmallVec<[Value; 4]>,
    /// The statement that gave it its work.
    origin: Origin,
    /// The statement that threw its last exception.
    pub throw_origin: Origin,
    /// The finding that it is unless it is caught, and its description.
    pub exception: Option<(FindingKind, String)>,
    /// The end of its wait, unless that has passed or it has none.
    pub deadline: Option<Deadline>,
    /// The object that it last used as a receiver, and its scheduling point then.
    pub last_receiver: Option<(Value, u32)>,
    /// The queues to which the blocks that it is running were submitted, outermost first.
    pub queues: SmallVec<[Queue; 2]>,
    /// The block of its innermost asynchronous job, of which the job owns a count.
    pub owned_block: Value,
    /// The address of the runtime's last atomic load, and its scheduling point then.
    pub last_load: (usize, u32),
    pub calls: Vec<ActiveCall>,
    /// The runtime's tokens for its scoped pools.
    pub pools: Vec<usize>,
    /// The runtime's thread-local storage.
    pub words: [u64; THREAD_WORDS],
    /// The built-in runtime's locks that it holds.
    pub runtime_locks: SmallVec<[LockName; 4]>,
    pub condition: Condition,
    /// The block that ends its wait for work or for its turn on a queue.
    pub assigned_block: Option<Value>,
    /// The queue to which that block was submitted.
    pub assigned_queue: Option<Queue>,
    /// How many blocks of the global queue it has begun.
    task: u32,
    /// How often it has changed what a lock guards.
    pub mutation_count: u32,
    pub dealloc_depth: u32,
    /// Its scheduling point before its latest last release, if conflicts are being logged.
    release_point: u32,
    /// The lowest address that its stack is known to reach.
    pub stack_floor: usize,
}

impl State {
    pub fn new(
        program: Arc<ProgramInfo>,
        profile: Profile,
        stacks: Rc<dyn Stacks>,
        is_transparent: bool,
    ) -> Self {
        let (mut machine, mut objects) = (Machine::default(), Objects::default());
        machine.heap.is_sparse = program.source.is_some();
        objects.accepts_any_tagged = program.source.is_some();
        Self {
            machine,
            program,
            profile,
            stacks,
            is_transparent,
            is_builtin: false,
            threads: Vec::new(),
            objects,
            contents: ContentsTable::default(),
            dispatch: DispatchState::default(),
            clock: Clock::default(),
            call_stacks: RefCell::default(),
            judge: Judge::new(profile),
            budget: Budget::UNLIMITED,
            max_steps: limits::STEPS,
            run: Execution::default(),
        }
    }

    /// Starts an execution with only its main thread.
    pub fn reset(&mut self, heap: Heap, variant: Variant) {
        self.machine.reset(heap);
        self.objects.reset();
        self.judge.restart();
        self.contents.reset();
        (self.dispatch, self.clock) = Default::default();
        if self.call_stacks.get_mut().len() == stacks::MAX_STACK_COUNT {
            self.call_stacks.get_mut().clear();
        }
        self.run = Execution {
            variant,
            local_states: self.run.local_states.take(),
            ..Execution::default()
        };
        self.spawn(Role::Main, &[]);
    }

    /// Starts a thread, while fewer than [`limits::THREADS`] are alive.
    pub fn spawn(&mut self, role: Role, arguments: &[Value]) -> ThreadId {
        let origin = if role == Role::Main { Origin::default() } else { self.get_origin() };
        let symmetry_class = match role {
            Role::Body(function) if self.program.source.is_none() => Some(function),
            _ => None,
        };
        let id = self.machine.spawn(symmetry_class, digest(arguments));
        self.threads.resize_with(self.machine.threads.len(), Thread::default);
        let thread = &mut self.threads[usize::from(id)];
        let Thread { mut calls, mut pools, .. } = std::mem::take(thread);
        calls.clear();
        pools.clear();
        *thread =
            Thread { role, arguments: arguments.into(), origin, calls, pools, ..Thread::default() };
        self.stacks.clear(id);
        self.record_action(|_| Some(Action::Spawn(id)));
        id
    }

    #[inline]
    pub fn thread(&self) -> &Thread {
        &self.threads[usize::from(self.machine.current)]
    }

    #[inline]
    pub fn thread_mut(&mut self) -> &mut Thread {
        &mut self.threads[usize::from(self.machine.current)]
    }

    #[inline]
    pub fn has_ended(&self) -> bool {
        self.machine.run.is_stopped
    }

    #[inline]
    pub fn uses_store_sentinel(&self) -> bool {
        self.program.sentinel.unwrap_or(self.run.variant.sentinel)
    }

    /// Whether a strict rule, which makes a difference here, applies.
    pub fn applies_strict_rule(&mut self) -> bool {
        self.run.depends_on_strictness = true;
        self.run.variant.strictness != Strictness::Lenient
    }

    /// The choices so far, with the global queue no wider than they need.
    pub fn get_schedule(&self) -> Schedule {
        let (variant, peak_width) = (self.run.variant, self.run.peak_width);
        let workers = variant.workers.and_then(|width| match width < Variant::NARROW_WIDTH {
            true => Some(width),
            false => (peak_width > Variant::NARROW_WIDTH).then_some(peak_width),
        });
        let strictness = match variant.strictness {
            _ if !self.run.depends_on_strictness => Strictness::Irrelevant,
            Strictness::Lenient => Strictness::Lenient,
            _ => Strictness::Strict,
        };
        let variant = Variant { workers, strictness, ..variant };
        Schedule { variant, decisions: self.machine.watch.get_decisions() }
    }
}
