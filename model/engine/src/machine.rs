//! The simulated machine: threads, memory and locks. Exactly one thread runs at a time.

use std::sync::Arc;

use archeck_base::Heap as HeapPolicy;
use archeck_reference::ThreadId;
use rustc_hash::FxHashSet;

use crate::decision::Position;
use crate::effect::{Effect, Location, Touch};
use crate::hash::digest;
use crate::heap::Heap;
use crate::locks::{HeldLock, Locks};
use crate::order::Order;
use crate::thread_set::{MAX_THREADS, Threads};
use crate::timeout::Watch;

/// A simulation's number for an instruction.
pub type InstructionId = u32;

/// What a thread needs before it can take its next step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wait {
    #[default]
    Nothing,
    Lock(Location),
    /// Whatever [`Simulation::is_ready`](crate::simulation::Simulation::is_ready) tests.
    Condition,
    /// The exit of every other thread, as the execution ends.
    OtherExits,
    /// A change that a busy wait may be waiting for.
    Spin,
    /// A wake-up with this key.
    Wake(usize),
}

/// An activation of a function, or of the simulation's own code.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Frame {
    pub instruction: Option<InstructionId>,
    /// A hash of the values read since the instruction began, which represents the native stack.
    pub read_hash: u64,
}

#[derive(Debug, Default)]
pub struct Thread {
    pub frames: Vec<Frame>,
    pub wait: Wait,
    pub(crate) next_location: Option<Location>,
    pub position: Position,
    pub(crate) swap_count: u32,
    /// Whether it has a stack that must be unwound or run to its end.
    pub has_begun: bool,
    /// The switch to a new thread stands for its first scheduling point, unless it has started
    /// another thread since.
    pub skips_next_point: bool,
    /// Its calls that have made a shared access and not returned.
    pub open_call_count: u32,
    /// Threads of one class run the same code.
    pub symmetry_class: Option<u32>,
    /// A thread of its class that was started in the same step, with the same arguments.
    pub(crate) symmetric_predecessor: Option<ThreadId>,
    pub(crate) has_locked: bool,
}

/// Its buffers are kept from one execution to the next.
#[derive(Default)]
pub struct Machine {
    pub current: ThreadId,
    /// At least the threads that have started.
    pub threads: Vec<Thread>,
    pub heap: Heap,
    pub order: Order,
    pub locks: Locks,
    /// What the running step has done so far, if the policy asked.
    pub(crate) effects: Vec<Effect>,
    /// The symmetry classes whose behaviour was seen to depend on the thread's number.
    pub(crate) asymmetric_classes: FxHashSet<u32>,
    /// The instructions whose optional points are taken, and those that will be after
    /// [`Self::refine_reductions`]. A running search must see fixed points.
    fault_sites: FxHashSet<Option<InstructionId>>,
    pending_fault_sites: FxHashSet<Option<InstructionId>>,
    pub watch: Arc<Watch>,
    pub run: Execution,
}

/// The part of a [`Machine`] that is reset for each execution.
#[derive(Default)]
pub struct Execution {
    pub started_count: usize,
    pub alive: Threads,
    pub(crate) waiting: Threads,
    /// The last thread that the running step has started, and a hash of its arguments.
    pub(crate) last_spawned: Option<(ThreadId, u64)>,
    /// Once it is stopped, the threads only unwind.
    pub is_stopped: bool,
    /// The locks that threads were waiting for when it stopped.
    pub(crate) blocked: Vec<(ThreadId, Location)>,
    pub preemptions: u32,
    pub choices: u32,
    pub tracks_effects: bool,
    pub hashes_reads: bool,
    pub(crate) uses_optional_points: bool,
}

impl Thread {
    #[inline]
    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a thread always has its base frame")
    }

    /// Its innermost instruction.
    #[inline]
    pub fn get_instruction(&self) -> Option<InstructionId> {
        self.frames.iter().rev().find_map(|frame| frame.instruction)
    }

    #[inline]
    pub(crate) fn advance_position(&mut self) {
        self.position = Position { point: self.position.point + 1, offset: 0 };
    }
}

impl Machine {
    pub fn reset(&mut self, heap: HeapPolicy) {
        self.heap.reset(heap);
        self.order.reset();
        self.locks.reset();
        self.effects.clear();
        (self.current, self.run) = Default::default();
    }

    #[inline]
    pub fn thread(&self) -> &Thread {
        &self.threads[usize::from(self.current)]
    }

    #[inline]
    pub fn thread_mut(&mut self) -> &mut Thread {
        &mut self.threads[usize::from(self.current)]
    }

    /// Whether a second thread has ever started. Until then nothing needs ordering or scheduling.
    #[inline]
    pub fn is_concurrent(&self) -> bool {
        self.run.started_count > 1
    }

    #[inline]
    pub fn record_effect(&mut self, effect: Effect) {
        if self.run.tracks_effects {
            self.effects.push(effect);
        }
    }

    #[inline]
    pub fn touch(&mut self, location: Location, touch: Touch) {
        self.record_effect(Effect::Touch(location, touch));
    }

    /// Records that the running thread's next actions may depend on `value`.
    #[inline]
    pub fn hash_observed_value(&mut self, value: impl std::hash::Hash) {
        if self.run.hashes_reads {
            let frame = self.thread_mut().frame();
            frame.read_hash = digest((frame.read_hash, value));
        }
    }

    /// Starts a thread, while fewer than [`MAX_THREADS`] are alive. Numbers are reused only once
    /// all have been used.
    pub fn spawn(&mut self, symmetry_class: Option<u32>, arguments_hash: u64) -> ThreadId {
        let is_new = self.run.started_count < MAX_THREADS;
        let index =
            if is_new { self.run.started_count } else { self.run.alive.0.trailing_ones() as usize };
        let id = index as ThreadId;
        self.run.started_count = self.run.started_count.max(index + 1);
        if self.threads.len() <= index {
            self.threads.push(Thread::default());
        }
        let Thread { mut frames, position, swap_count, .. } =
            std::mem::take(&mut self.threads[index]);
        frames.clear();
        frames.push(Frame::default());
        // A schedule names points by thread, so a reused number continues its count.
        let (position, swap_count) =
            if is_new { Default::default() } else { (position, swap_count) };
        let last = self.run.last_spawned.replace((id, arguments_hash));
        let symmetric_predecessor = last.filter(|&(last, hash)| {
            hash == arguments_hash
                && self.threads[usize::from(last)].symmetry_class == symmetry_class
        });
        self.thread_mut().skips_next_point = false;
        self.threads[index] = Thread {
            frames,
            position,
            swap_count,
            skips_next_point: id != 0,
            symmetry_class,
            symmetric_predecessor: symmetric_predecessor.map(|(last, _)| last),
            ..Thread::default()
        };
        self.run.alive.insert(id);
        self.order.spawn(self.current, id, is_new);
        self.touch(Location::THREADS, Touch::Write);
        self.record_effect(Effect::Spawn(id));
        if !is_new {
            self.mark_asymmetric(id);
        }
        id
    }

    /// Ends the running thread.
    pub fn exit_thread(&mut self) {
        self.thread_mut().advance_position();
        self.run.alive.remove(self.current);
        self.order.record_exit(self.current);
        self.record_first_lock();
    }

    /// Ends the wait of every thread that is in `wait`.
    pub fn wake_waiters(&mut self, wait: Wait) {
        for thread in self.run.waiting.iter() {
            let thread = &mut self.threads[usize::from(thread)];
            if thread.wait == wait {
                thread.wait = Wait::Nothing;
            }
        }
    }

    /// Takes a lock that the running thread has waited for.
    pub fn acquire_lock(&mut self, key: Location) {
        self.locks.held.push(HeldLock { key, owner: self.current, reentry_count: 0 });
        let lock = self.locks.used.entry(key).or_default();
        self.order.acquire(self.current, &lock.clock);
        let contents_hash = lock.contents_hash;
        self.hash_observed_value(contents_hash);
        self.record_first_lock();
        // The conflict is with the last acquire: no step can be reordered before an unlock.
        self.touch(key, Touch::Write);
        self.record_effect(Effect::Await(key));
    }

    /// Unlocks a lock that the running thread holds. Returns false if that only undoes a reentry.
    pub fn release_lock(&mut self, key: Location, contents_hash: Option<u64>) -> bool {
        if !self.locks.remove_hold(key) {
            return false;
        }
        let lock = self.locks.used.entry(key).or_default();
        lock.contents_hash = contents_hash.unwrap_or(lock.contents_hash);
        lock.clock = self.order.publish(self.current);
        self.record_effect(Effect::Signal(key));
        true
    }

    /// Orders the running thread after the last release of a lock's clock.
    pub fn acquire_clock(&mut self, key: Location) {
        self.locks.used.get(&key).inspect(|lock| self.order.acquire(self.current, &lock.clock));
    }

    /// Acquires and releases a lock's clock within one step.
    pub fn synchronize_through(&mut self, key: Location) {
        let lock = self.locks.used.entry(key).or_default();
        self.order.acquire(self.current, &lock.clock);
        lock.clock = self.order.publish(self.current);
    }

    /// Stops the execution. The last step's effects stay for the policy, and unwinding adds none.
    pub fn stop(&mut self) {
        self.run.is_stopped = true;
        (self.run.tracks_effects, self.run.hashes_reads) = (false, false);
        // A search must still try the blocked threads' acquires in the other order.
        for thread in self.run.waiting.iter() {
            if let Wait::Lock(key) = self.threads[usize::from(thread)].wait {
                self.run.blocked.push((thread, key));
            }
        }
    }

    /// Counts an optional point, and returns whether it is to be taken.
    ///
    /// A switch at such a point cannot change what any thread reads, so a search takes it only in
    /// an instruction that has faulted: other threads must get to fail first. Points are counted
    /// whether or not they are taken, so that a schedule means the same under every policy.
    #[inline]
    pub fn count_optional_point(&mut self) -> bool {
        let position = &mut self.thread_mut().position;
        position.offset = position.offset.wrapping_add(1);
        self.run.uses_optional_points
            || !self.fault_sites.is_empty()
                && self.fault_sites.contains(&self.thread().get_instruction())
    }

    /// Records the running instruction, if other threads could not run just before its fault.
    pub fn record_fault_site(&mut self) {
        if self.run.alive.len() > 1 && self.thread().position.offset > 0 {
            self.pending_fault_sites.insert(self.thread().get_instruction());
        }
    }

    /// Applies the fault sites so far. A search must restart whenever the result changes.
    pub fn refine_reductions(&mut self) -> usize {
        self.fault_sites.extend(self.pending_fault_sites.drain());
        self.asymmetric_classes.len() + self.fault_sites.len()
    }
}
