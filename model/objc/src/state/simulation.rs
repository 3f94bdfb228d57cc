//! The state as the engine sees it: what threads wait for, and its hash.

use archeck_engine::{Digest, Epoch, Machine, Simulation, Wait, digest};
use archeck_reference::{ThreadId, Value};

use super::clock::CLOCK_WAIT;
use super::{Condition, State};
use crate::trace::Action;
use crate::{Assumptions, limits};

impl Simulation for State {
    #[inline]
    fn get_machine(&self) -> &Machine {
        &self.machine
    }

    #[inline]
    fn get_machine_mut(&mut self) -> &mut Machine {
        &mut self.machine
    }

    #[inline]
    fn is_ready(&self, thread: ThreadId) -> bool {
        let thread = &self.threads[usize::from(thread)];
        match thread.condition {
            Condition::Join => self.dispatch.has_main_jobs() || self.are_others_idle(),
            Condition::FreeThread => self.has_room_beside(self.program.code.queue_count),
            Condition::Jobs(queues) | Condition::Completion(queues) => self.has_jobs(queues),
            Condition::Progress { hash, .. } => self.hash_progress() != hash,
            _ => thread.assigned_block.is_some(),
        }
    }

    fn resolve_stall(&mut self) {
        // The threads that are reserved for queues are of no use if nothing can run.
        if self.count_busy_threads() < limits::THREADS
            && self.end_waits(|it| it == Condition::FreeThread)
            || self.resume_unconfirmed_loop()
            || self.widen_queues()
        {
            return;
        }
        let has_resumed = self.end_waits(|it| it == Condition::Stall);
        let can_continue = has_resumed || self.find_circular_wait().is_none();
        if let Some(deadline) = self.find_next_deadline().filter(|_| can_continue) {
            if has_resumed && self.clock.postpone_timeout(deadline) {
                return;
            }
            self.clock.is_due = true;
            return self.machine.wake_waiters(CLOCK_WAIT);
        }
        // A thread that still has a deadline is past the bound on rounds of timers.
        let is_finished = |it: ThreadId| {
            it == 0 || self.is_idle(it) || self.threads[usize::from(it)].deadline.is_some()
        };
        let is_complete =
            self.machine.run.alive.iter().all(is_finished) && self.find_delayed_queue().is_none();
        if is_complete && self.end_waits(|it| matches!(it, Condition::Completion(_))) {
            let has_deadlines = self.has_deadlines();
            self.run.dependencies.assumptions |=
                if has_deadlines { Assumptions::TIMER_ROUNDS } else { Assumptions::empty() };
        } else if !has_resumed {
            self.report_deadlock();
        }
    }

    fn record_preemption(&mut self) {
        self.record_action(|_| Some(Action::Preempted));
    }

    fn is_hashable(&self) -> bool {
        self.is_transparent
    }

    fn hash_thread(&self, id: ThreadId, hash: &mut Digest) {
        let thread = &self.threads[usize::from(id)];
        hash.add((thread.role, thread.condition, thread.assigned_block, thread.words));
        hash.add((&thread.pools, &thread.arguments));
        if self.machine.heap.is_sparse {
            hash.add((thread.deadline, &thread.queues, thread.assigned_queue));
            self.stacks.visit_words(id, &mut |word| hash.add(word));
        }
        self.stacks.visit_frames(id, &mut |site, registers| hash.add((site, registers)));
    }

    fn hash_shared_state(&mut self, rename: &[ThreadId]) -> u64 {
        let (model, run) = (self.judge.fingerprint(rename), &self.run);
        let peak = if self.program.code.reads_peak { self.objects.peak } else { 0 };
        let flags = (run.is_settled, run.max_dealloc_depth, run.bypassing_call.is_some());
        let objects = (
            self.objects.hash,
            self.contents.compute_hash(),
            self.machine.heap.is_sparse.then_some(&self.clock),
        );
        digest((model, objects, peak, &self.dispatch, &run.kept_pools, flags))
    }

    fn visit_epochs(&self, visit: &mut dyn FnMut(u64, Epoch)) {
        self.iter_collection_epochs().for_each(|(name, epoch)| visit(name, epoch));
    }
}

impl State {
    /// Ends the waits whose conditions pass `test`, and returns whether there were any.
    fn end_waits(&mut self, test: impl Fn(Condition) -> bool) -> bool {
        let waiters = self
            .machine
            .run
            .alive
            .iter()
            .filter(|&it| test(self.threads[usize::from(it)].condition));
        waiters.map(|it| self.machine.threads[usize::from(it)].wait = Wait::Nothing).count() > 0
    }

    /// Lets one busy wait repeat its cycle alone, and returns whether any needed to.
    fn resume_unconfirmed_loop(&mut self) -> bool {
        let thread = self.machine.run.alive.iter().find(|&it| {
            let condition = self.threads[usize::from(it)].condition;
            matches!(condition, Condition::Progress { is_confirmed: false, .. })
        });
        thread.map(|it| self.machine.threads[usize::from(it)].wait = Wait::Nothing).is_some()
    }

    /// How many scheduling points the other threads have reached, modulo 2^32.
    pub fn count_other_points(&self) -> u32 {
        let threads = &self.machine.threads[..self.machine.run.started_count];
        let total = threads.iter().map(|it| it.position.point).fold(0, u32::wrapping_add);
        total.wrapping_sub(self.machine.thread().position.point)
    }

    /// A hash of all that a busy wait can be waiting for.
    pub fn hash_progress(&self) -> u64 {
        let memory = (self.machine.heap.hash, self.objects.hash, self.contents.version);
        digest((
            memory,
            self.machine.locks.hash_held(),
            self.dispatch.count_jobs(),
            self.clock.get_time(),
        ))
    }

    /// Whether any other thread or any timer has something left to do.
    pub fn has_other_activity(&self) -> bool {
        let mut others = self.machine.run.alive.iter().filter(|&it| it != self.machine.current);
        let is_waiting = |it: ThreadId| {
            self.is_idle(it)
                || matches!(self.threads[usize::from(it)].condition, Condition::Completion(queues) if !self.has_jobs(queues))
        };
        !others.all(is_waiting) || self.has_deadlines()
    }

    /// Collects the running thread's instruction and live registers, for comparing two searches.
    #[cold]
    pub fn record_local_state(&mut self) {
        let mut local_state = 0;
        self.stacks.visit_frames(self.machine.current, &mut |_, registers| {
            let mut hash = Digest::default();
            hash.add(self.machine.thread().get_instruction());
            // Symmetric threads are interchangeable, so a thread is identified by its role.
            for &value in registers {
                match value {
                    Value::Object(id) => {
                        hash.add((self.threads[usize::from(id.thread)].role, id.serial))
                    }
                    _ if self.is_kept_pool(value) => hash.add("pool"),
                    _ => hash.add(value),
                }
            }
            local_state = hash.finish();
        });
        self.run.local_states.get_or_insert_default().insert(local_state);
    }
}
