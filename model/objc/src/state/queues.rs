//! Dispatch queues: their backlogs, and which thread runs each job.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use archeck_base::{FunctionId, Queue};
use archeck_engine::{Effect, Location, Origin, Threads, Touch, Wait};
use archeck_reference::{ObjectId, ThreadId, Value};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Condition, Role, State};
use crate::trace::Action;
use crate::{LockId, Variant, limits};

#[derive(Debug, Default)]
pub struct DispatchState {
    queues: Vec<(Queue, QueueState)>,
    /// The index of each queue that the program created, since there may be thousands.
    indexes: FxHashMap<Queue, usize>,
    pub labels: FxHashMap<Queue, String>,
    /// The timers that the run loops hold.
    pub timers: Vec<ObjectId>,
    /// The workers that were added to each concurrent queue's width because every thread was blocked.
    extra_width: u32,
}

/// How many of a queue's jobs run at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum QueueKind {
    #[default]
    Serial,
    Concurrent,
    /// It has no workers. One thread takes its jobs, as a run loop does.
    Manual,
}

#[derive(Debug, Default, Hash)]
pub struct QueueState {
    pub kind: QueueKind,
    pub backlog: VecDeque<Job>,
    /// How many of its jobs have started, or gone on to its target, and not ended.
    pub running_count: u32,
    /// Whether that is one barrier.
    has_barrier: bool,
    pub suspension_count: u32,
    /// The queue that runs its jobs, if it does not.
    target: Option<Queue>,
    /// Becomes the target when no job is running.
    pub next_target: Option<Queue>,
    pub idle_workers: Threads,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Job {
    pub block: Value,
    pub origin: Origin,
    /// The queue to which it was submitted.
    pub queue: Queue,
    pub is_barrier: bool,
    /// The thread that waits in `sync`. With none, the job owns a count of the block and the queue.
    pub waiter: Option<ThreadId>,
}

impl Hash for DispatchState {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.queues, &self.timers, self.extra_width).hash(hasher);
    }
}

impl QueueState {
    /// Its first job, if only the number of workers could delay that.
    fn get_startable_job(&self) -> Option<Job> {
        let job = *self.backlog.front()?;
        let is_exclusive = self.kind == QueueKind::Serial || job.is_barrier || self.has_barrier;
        let is_active = self.kind != QueueKind::Manual && self.suspension_count == 0;
        (is_active && !(is_exclusive && self.running_count > 0)).then_some(job)
    }
}

/// The queue that an object or a tagged value stands for.
pub fn get_custom_queue(owner: Value) -> Queue {
    Queue::Custom(match owner {
        Value::Object(id) => u64::from(id.thread) << 32 | u64::from(id.serial),
        Value::Bits(bits) => bits,
        _ => u64::MAX,
    })
}

/// The reverse, or nil for a queue that is built in.
pub fn get_queue_owner(queue: Queue) -> Value {
    match queue {
        Queue::Custom(key) if (key as i64) < 0 => Value::Bits(key),
        Queue::Custom(key) => {
            Value::Object(ObjectId { thread: (key >> 32) as ThreadId, serial: key as u32 })
        }
        _ => Value::Nil,
    }
}

/// The location of a thread's `assigned_block`.
pub fn get_assignment_location(thread: ThreadId) -> Location {
    Location::named(("assigned block", thread))
}

impl DispatchState {
    fn find_index(&self, queue: Queue) -> Option<usize> {
        match queue {
            Queue::Custom(_) => self.indexes.get(&queue).copied(),
            _ => self.queues.iter().position(|(it, _)| *it == queue),
        }
    }

    pub fn has_jobs(&self, queue: Queue) -> bool {
        self.find_index(queue).is_some_and(|index| !self.queues[index].1.backlog.is_empty())
    }

    pub fn has_main_jobs(&self) -> bool {
        self.has_jobs(Queue::Main)
    }

    pub fn get_queue(&mut self, queue: Queue) -> &mut QueueState {
        let index = self.find_index(queue).unwrap_or_else(|| {
            let kind = match queue {
                Queue::Main => QueueKind::Manual,
                Queue::Global => QueueKind::Concurrent,
                Queue::Serial(_) | Queue::Custom(_) => QueueKind::Serial,
            };
            if let Queue::Custom(_) = queue {
                self.indexes.insert(queue, self.queues.len());
            }
            self.queues.push((queue, QueueState { kind, ..QueueState::default() }));
            self.queues.len() - 1
        });
        &mut self.queues[index].1
    }

    /// Drops a queue that the program created.
    fn remove_queue(&mut self, queue: Queue) {
        let Some(index) = self.indexes.remove(&queue) else { return };
        self.queues.swap_remove(index);
        if let Some(moved) = self.queues.get(index).and_then(|it| self.indexes.get_mut(&it.0)) {
            *moved = index;
        }
    }

    /// A queue, then its target, and so on.
    pub fn get_hierarchy(&self, queue: Queue) -> SmallVec<[Queue; 2]> {
        std::iter::successors(Some(queue), |&it| self.queues[self.find_index(it)?].1.target)
            .collect()
    }

    /// Whether `queue` is or will be in the hierarchy of `start`.
    pub fn leads_to(&self, start: Queue, queue: Queue) -> bool {
        let state = self.find_index(start).map(|index| &self.queues[index].1);
        let mut targets = state
            .into_iter()
            .flat_map(|it| [it.target, it.next_target.filter(|_| it.next_target != it.target)])
            .flatten();
        start == queue || targets.any(|target| self.leads_to(target, queue))
    }

    pub fn count_jobs(&self) -> usize {
        self.queues.iter().map(|(_, state)| state.backlog.len()).sum()
    }

    /// The jobs of the queues that are not suspended.
    pub fn iter_active_jobs(&self) -> impl Iterator<Item = &Job> {
        let states = self.queues.iter().filter(|(_, state)| state.suspension_count == 0);
        states.flat_map(|(_, state)| &state.backlog)
    }

    /// A queue's jobs if it is suspended. They are in use only while something can still resume it.
    pub fn iter_suspended_jobs(&self, queue: Queue) -> impl Iterator<Item = &Job> {
        let state = self.find_index(queue).map(|index| &self.queues[index].1);
        state.into_iter().filter(|it| it.suspension_count > 0).flat_map(|it| &it.backlog)
    }
}

impl State {
    /// Whether a worker, the clock or another thread's run loop is waiting, with nothing to do.
    pub fn is_idle(&self, id: ThreadId) -> bool {
        let thread = &self.threads[usize::from(id)];
        match thread.condition {
            Condition::Work => thread.assigned_block.is_none(),
            Condition::Timers => self.machine.threads[usize::from(id)].wait != Wait::Nothing,
            Condition::Jobs(queues) => {
                id != 0
                    && thread.deadline.is_none()
                    && !self.has_jobs(queues)
                    && self.machine.threads[usize::from(id)].wait != Wait::Nothing
            }
            _ => false,
        }
    }

    pub fn has_jobs(&self, queues: [Option<Queue>; 2]) -> bool {
        queues.into_iter().flatten().any(|queue| self.dispatch.has_jobs(queue))
    }

    /// Whether every thread but the main one has finished or is idle.
    pub fn are_others_idle(&self) -> bool {
        self.machine.run.alive.without(Threads::only(0)).iter().all(|thread| self.is_idle(thread))
    }

    /// Whether no queue has anything to do either.
    pub fn is_quiescent(&self) -> bool {
        self.are_others_idle() && !self.dispatch.has_main_jobs()
    }

    pub fn count_busy_threads(&self) -> usize {
        self.machine.run.alive.iter().filter(|&thread| !self.is_idle(thread)).count()
    }

    /// Whether a thread may start, and leave room for the first workers of `queue_count` queues.
    /// Idle workers are reassigned on demand, so they never keep many threads from starting.
    pub fn has_room_beside(&self, queue_count: usize) -> bool {
        self.machine.run.alive.len() + queue_count.min(limits::THREADS / 2) < limits::THREADS
            || self.count_busy_threads() < limits::THREADS / 2
    }

    /// Starts a thread body, on an idle worker if need be. Returns false if every thread is busy.
    pub fn try_start_thread(&mut self, function: FunctionId, arguments: &[Value]) -> bool {
        if self.machine.run.alive.len() < limits::THREADS {
            self.spawn(Role::Body(function), arguments);
            return true;
        }
        let Some(id) = self.reassign_idle_worker(Role::Body(function)) else { return false };
        let origin = self.get_origin();
        let thread = &mut self.threads[usize::from(id)];
        (thread.origin, thread.arguments) = (origin, arguments.into());
        self.machine.thread_mut().skips_next_point = false;
        self.record_action(|_| Some(Action::Spawn(id)));
        self.assign_block(id, Value::Nil);
        true
    }

    /// Accesses a queue within the running step, as under its lock.
    pub fn touch_queue(&mut self, queue: Queue) -> &mut QueueState {
        let key = LockId::Queue(queue).get_key();
        self.machine.touch(key, Touch::Write);
        self.machine.synchronize_through(key);
        if self.program.source.is_some() && queue != Queue::Global {
            self.log_access(key, true);
        }
        self.dispatch.get_queue(queue)
    }

    /// Starts as many of a queue's jobs as its width allows, or passes them to its target.
    pub fn start_jobs(&mut self, queue: Queue) {
        let width =
            self.program.workers.or(self.run.variant.workers).unwrap_or(Variant::NARROW_WIDTH);
        let width = width + self.dispatch.extra_width;
        while let Some(job) = self.dispatch.get_queue(queue).get_startable_job() {
            let state = self.dispatch.get_queue(queue);
            if state.running_count == 0 {
                state.target = state.next_target;
            }
            let (target, running_count) = (state.target, state.running_count);
            let is_concurrent = state.kind == QueueKind::Concurrent;
            let mut thread = job.waiter;
            if target.is_none() && thread.is_none() {
                if running_count >= width && is_concurrent {
                    self.run.dependencies.width = true;
                    return;
                }
                thread = self.acquire_worker(queue);
                if thread.is_none() {
                    self.run.is_throttled = true;
                    return;
                }
            }
            let state = self.dispatch.get_queue(queue);
            state.backlog.pop_front();
            (state.running_count, state.has_barrier) = (running_count + 1, job.is_barrier);
            if let Some(target) = target {
                self.touch_queue(target).backlog.push_back(Job { is_barrier: false, ..job });
                self.start_jobs(target);
            } else if let Some(thread) = thread {
                self.assign_job(thread, job, is_concurrent);
                self.run.peak_width = self.run.peak_width.max(running_count + 1);
            }
        }
    }

    fn assign_job(&mut self, id: ThreadId, job: Job, is_concurrent: bool) {
        let thread = &mut self.threads[usize::from(id)];
        thread.assigned_queue = Some(job.queue);
        if job.waiter.is_none() {
            (thread.origin, thread.task) = (job.origin, thread.task + u32::from(is_concurrent));
        }
        self.assign_block(id, job.block);
    }

    /// Ends a job in each queue of its hierarchy, and starts what that allows.
    pub fn end_job(&mut self, queue: Queue) {
        let hierarchy = self.dispatch.get_hierarchy(queue);
        for &queue in &hierarchy {
            let state = self.touch_queue(queue);
            state.running_count -= u32::from(state.kind != QueueKind::Manual);
            state.has_barrier = false;
        }
        hierarchy.into_iter().rev().for_each(|queue| self.start_jobs(queue));
    }

    /// Drops a queue that the program created, and gives its workers to the global queue.
    pub fn remove_queue(&mut self, queue: Queue) {
        let workers = self.dispatch.get_queue(queue).idle_workers;
        self.dispatch.remove_queue(queue);
        if !workers.is_empty() {
            self.machine.touch(LockId::Queue(Queue::Global).get_key(), Touch::Write);
            workers
                .iter()
                .for_each(|it| self.dispatch.get_queue(Queue::Global).idle_workers.insert(it));
        }
    }

    /// Adds a worker to a concurrent queue whose workers are all blocked, as libdispatch does.
    /// Returns false if no job is waiting for one.
    pub fn widen_queues(&mut self) -> bool {
        let Some(queue) = self.find_delayed_queue().filter(|_| self.program.source.is_some())
        else {
            return false;
        };
        let job_count = self.dispatch.get_queue(queue).backlog.len();
        self.dispatch.extra_width += 1;
        self.touch_queue(queue);
        self.start_jobs(queue);
        self.dispatch.get_queue(queue).backlog.len() < job_count
    }

    /// A queue whose first job waits only for a worker.
    pub fn find_delayed_queue(&self) -> Option<Queue> {
        let mut queues = self.dispatch.queues.iter();
        queues.find(|(_, state)| state.get_startable_job().is_some()).map(|it| it.0)
    }

    /// One of the queue's idle workers, or else a new one, or else another queue's idle one.
    fn acquire_worker(&mut self, queue: Queue) -> Option<ThreadId> {
        let state = self.dispatch.get_queue(queue);
        if let Some(thread) = state.idle_workers.first() {
            state.idle_workers.remove(thread);
            self.threads[usize::from(thread)].role = Role::Worker(queue);
            return Some(thread);
        }
        // The global queue's blocks may wait for those of the serial queues.
        if state.running_count > 0 && !self.has_room_beside(self.program.code.queue_count - 1) {
            return None;
        }
        match self.machine.run.alive.len() < limits::THREADS {
            true => Some(self.spawn(Role::Worker(queue), &[])),
            false => self.reassign_idle_worker(Role::Worker(queue)),
        }
    }

    fn reassign_idle_worker(&mut self, role: Role) -> Option<ThreadId> {
        let (queue, thread) = self.dispatch.queues.iter_mut().find_map(|(queue, state)| {
            let thread = state.idle_workers.first()?;
            state.idle_workers.remove(thread);
            Some((*queue, thread))
        })?;
        // Under another schedule that worker is still busy.
        self.machine.touch(LockId::Queue(queue).get_key(), Touch::Write);
        self.threads[usize::from(thread)].role = role;
        Some(thread)
    }

    /// A queue that has jobs and no thread to run them.
    pub fn find_starved_queue(&self) -> Option<Queue> {
        let mut queues = self.dispatch.queues.iter().take_while(|_| self.run.is_throttled);
        let is_starved =
            |state: &QueueState| state.running_count == 0 && state.get_startable_job().is_some();
        queues.find(|(_, state)| is_starved(state)).map(|it| it.0)
    }

    /// Gives a thread that has ended or become idle to a queue that has none.
    pub fn start_starved_queue(&mut self) {
        if let Some(queue) = self.find_starved_queue().filter(|_| !self.has_ended()) {
            self.machine.synchronize_through(LockId::Queue(queue).get_key());
            self.start_jobs(queue);
        }
    }

    pub fn assign_block(&mut self, thread: ThreadId, block: Value) {
        self.threads[usize::from(thread)].assigned_block = Some(block);
        self.machine.order.synchronize(self.machine.current, thread);
        self.machine.record_effect(Effect::Signal(get_assignment_location(thread)));
    }
}
