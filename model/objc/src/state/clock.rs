//! Virtual time: the timers, the deadlines of waiting threads, and when each may come due.
//!
//! Computation takes no time, so the clock advances when no thread can run. In a pass with early
//! timers it may also advance at any scheduling point, a bounded number of times. Deadlines always
//! come due in their order.

use archeck_base::Timing;
use archeck_engine::{Location, Touch, Wait};
use archeck_reference::{ThreadId, Value};

use super::queues::Job;
use super::{Role, State};
use crate::limits::{self, Limit};
use crate::{Assumptions, End, locations};

/// The time at which an execution starts, in nanoseconds.
const START_TIME: u64 = 1_000_000_000_000;
const MILLISECOND: u64 = 1_000_000;
/// Deadlines this close together come due at once, since reading the clock separates equal delays.
const RESOLUTION: u64 = 20_000;
/// The wait of the clock's thread.
pub const CLOCK_WAIT: Wait = Wait::Wake(locations::CLOCK.0 as usize);

#[derive(Debug, Default, Hash)]
pub struct Clock {
    /// The last deadline that came due.
    now: u64,
    /// The last deadline that came due when no thread could run.
    idle_time: u64,
    /// What reading the clock has added to that, so that readings differ and a busy wait ends.
    skew: u64,
    /// In the order of their deadlines.
    pub timers: Vec<Timer>,
    /// The timeouts of run loops that are running, which no early timer may pass.
    pub active_timeouts: Vec<u64>,
    /// The longest chain of deadlines so far, each set after the one before came due.
    round: u32,
    /// The last round, once `main` has returned.
    final_round: Option<u32>,
    early_count: u32,
    has_thread: bool,
    /// Whether no thread could run, so that the next deadline is due.
    pub is_due: bool,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Deadline {
    time: u64,
    round: u32,
    /// Whether it ends a wait for something else.
    is_timeout: bool,
}

#[derive(Debug, Hash)]
pub struct Timer {
    pub deadline: Deadline,
    pub job: Job,
    pub is_repeating: bool,
}

impl Clock {
    pub fn get_time(&self) -> u64 {
        START_TIME.saturating_add(self.now).saturating_add(self.skew)
    }

    /// Adds a microsecond for each of the first [`limits::POLLS`] readings, and a millisecond for
    /// each later one. Returns true after those, and then once in every 100 ms.
    pub fn add_reading(&mut self) -> bool {
        let threshold = u64::from(limits::POLLS) * 1_000;
        self.skew += if self.skew < threshold { 1_000 } else { MILLISECOND };
        self.skew % (100 * MILLISECOND) == threshold
    }

    /// Counts a millisecond for a long loop that has yielded. Returns whether `deadline` is a timeout
    /// that is still in the future, since the loop may be the work that it waits for.
    pub fn postpone_timeout(&mut self, deadline: Deadline) -> bool {
        let is_postponed =
            deadline.is_timeout && deadline.time.saturating_sub(self.now) > MILLISECOND;
        self.now += if is_postponed { MILLISECOND } else { 0 };
        is_postponed
    }

    /// An early timer may pass a timeout between its computation and its wait. That timeout still
    /// expires only when no thread can run.
    pub fn has_passed(&self, deadline: Deadline) -> bool {
        let is_overtaken = deadline.is_timeout
            && self.early_count > 0
            && self.idle_time < deadline.time
            && deadline.time < self.now;
        deadline.time <= self.now && !is_overtaken
    }

    pub fn begin_completion(&mut self) {
        self.final_round = Some(self.round + limits::FINAL_TIMER_ROUNDS);
    }

    fn passes_active_timeout(&self, deadline: Deadline) -> bool {
        let time = deadline.time.saturating_add(START_TIME + self.skew + RESOLUTION);
        self.active_timeouts.iter().any(|&it| self.get_time() < it && it <= time)
    }

    fn allows(&self, deadline: Deadline) -> bool {
        deadline.round <= self.final_round.unwrap_or(limits::TIMER_ROUNDS)
    }
}

fn get_timer_location(block: Value) -> Location {
    Location::named(("timer", block))
}

impl State {
    pub fn create_deadline(&mut self, time: u64, is_timeout: bool) -> Deadline {
        self.machine.touch(locations::CLOCK, Touch::Read);
        let time = time.saturating_sub(START_TIME + self.clock.skew);
        Deadline { time, round: self.clock.round + 1, is_timeout }
    }

    pub fn add_timer(&mut self, timer: Timer) {
        self.machine.touch(locations::CLOCK, Touch::Write);
        self.machine.synchronize_through(get_timer_location(timer.job.block));
        self.register_deadline(timer.deadline);
        let index = self.clock.timers.partition_point(|it| it.deadline.time <= timer.deadline.time);
        self.clock.timers.insert(index, timer);
    }

    pub fn remove_timer(&mut self, block: Value) -> Option<Job> {
        self.machine.touch(locations::CLOCK, Touch::Write);
        self.notify_clock();
        let index = self.clock.timers.iter().position(|it| it.job.block == block);
        self.machine.hash_observed_value(index.is_some());
        index.map(|index| self.clock.timers.remove(index).job)
    }

    /// Starts the clock's thread for a new deadline, and records whether a pass lets that come early.
    pub fn register_deadline(&mut self, deadline: Deadline) {
        match (self.program.timing, deadline.is_timeout) {
            (Timing::EarlyTimeouts, _) | (Timing::EarlyTimers, false) => {
                self.run.dependencies.timing = true
            }
            (_, true) => self.run.dependencies.assumptions |= Assumptions::PUNCTUAL_TIMEOUTS,
            (_, false) => self.run.dependencies.assumptions |= Assumptions::PUNCTUAL_TIMERS,
        }
        if !std::mem::replace(&mut self.clock.has_thread, true) {
            match self.machine.run.alive.len() < limits::THREADS {
                true => _ = self.spawn(Role::Clock, &[]),
                false => self.end_execution(End::CutShort(Limit::Threads)),
            }
        }
        self.notify_clock();
    }

    /// The deadlines have changed, so another one may be able to come early.
    pub fn notify_clock(&mut self) {
        if self.run.variant.timing != Timing::Punctual {
            self.machine.touch(locations::CLOCK, Touch::Write);
            self.machine.wake_waiters(CLOCK_WAIT);
        }
    }

    fn iter_deadlines(&self) -> impl Iterator<Item = Deadline> {
        let waits =
            self.machine.run.alive.iter().filter_map(|it| self.threads[usize::from(it)].deadline);
        waits.chain(self.clock.timers.iter().map(|it| it.deadline))
    }

    pub fn has_deadlines(&self) -> bool {
        self.iter_deadlines().next().is_some()
    }

    /// The earliest deadline within the bound on rounds. A timeout comes after anything at its time.
    pub fn find_next_deadline(&self) -> Option<Deadline> {
        let deadlines = self.iter_deadlines().filter(|&it| self.clock.allows(it));
        deadlines.min_by_key(|it| it.time.saturating_add(u64::from(it.is_timeout) * RESOLUTION))
    }

    /// A step of the clock's thread. Returns whether any deadline came due.
    pub fn advance_clock(&mut self) -> bool {
        let (is_due, timing) = (std::mem::take(&mut self.clock.is_due), self.run.variant.timing);
        if !is_due && timing == Timing::Punctual {
            return false;
        }
        self.machine.touch(locations::CLOCK, Touch::Write);
        let is_allowed = |it: &Deadline| {
            let passes_timeout = it.is_timeout || self.clock.passes_active_timeout(*it);
            is_due || !passes_timeout || timing == Timing::EarlyTimeouts
        };
        let Some(next) = self.find_next_deadline().filter(is_allowed) else { return false };
        if !is_due && self.clock.early_count == limits::EARLY_TIMERS {
            self.run.dependencies.assumptions |= Assumptions::EARLY_TIMER_COUNT;
            return false;
        }
        self.clock.early_count += u32::from(!is_due);
        let is_expired = |clock: &Clock, it: Deadline| {
            it.time <= next.time.saturating_add(RESOLUTION)
                && it.is_timeout == next.is_timeout
                && clock.allows(it)
        };
        for thread in self.machine.run.alive.iter() {
            let deadline = self.threads[usize::from(thread)]
                .deadline
                .take_if(|it| is_expired(&self.clock, *it));
            deadline.inspect(|&it| self.end_wait(thread, it));
        }
        let timers = std::mem::take(&mut self.clock.timers).into_iter();
        let (expired, pending): (Vec<_>, _) =
            timers.partition(|it| is_expired(&self.clock, it.deadline));
        self.clock.timers = pending;
        for Timer { deadline, job, .. } in expired {
            self.pass_deadline(deadline);
            self.machine.acquire_clock(get_timer_location(job.block));
            self.touch_queue(job.queue).backlog.push_back(job);
            self.start_jobs(job.queue);
        }
        if is_due {
            self.clock.idle_time = self.clock.now;
        }
        true
    }

    fn end_wait(&mut self, thread: ThreadId, deadline: Deadline) {
        self.pass_deadline(deadline);
        self.machine.threads[usize::from(thread)].wait = Wait::Nothing;
    }

    fn pass_deadline(&mut self, deadline: Deadline) {
        self.clock.now = self.clock.now.max(deadline.time);
        self.clock.round = self.clock.round.max(deadline.round);
    }
}
