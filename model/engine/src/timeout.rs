//! The timeout on a call into the code under test. A monitor thread enforces it, unless an
//! executor polls a [`Timer`] itself.
//!
//! Nothing can safely take a thread back from code that never returns. So the monitor hands the
//! execution's decisions to a handler, which reports them and ends the process.

use std::backtrace::Backtrace;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};
use std::time::Duration;
use std::{mem, thread};

use crate::decision::Decision;

/// Ticks are counted and no wall clock is read, so a suspended process is charged only one.
pub const TICK: Duration = Duration::from_millis(25);
/// A call that uses no processor time gets this many times the timeout.
const BLOCKED_FACTOR: u32 = 20;
/// What each earlier transition adds to the timeout, since it may have grown the code's tables.
const TIME_PER_TRANSITION: Duration = Duration::from_micros(5);

type Handler = Box<dyn FnOnce(Vec<Decision>) + Send>;

/// What the monitor can see of the executions on one machine.
#[derive(Default)]
pub struct Watch {
    /// Twice the number of transitions into and out of the code under test, plus 1 while that code
    /// runs. Only one thread writes it, and it guards no data, so it has no partner.
    status: AtomicU64,
    /// The status of a call that has timed out. It has no partner either.
    expired_status: AtomicU64,
    execution: Mutex<WatchedExecution>,
}

#[derive(Default)]
struct WatchedExecution {
    initial_status: u64,
    decisions: Vec<Decision>,
    handler: Option<Handler>,
}

/// When dropped, restores whether the code under test was running, and counts `step / 2` transitions.
#[must_use]
pub struct Scope<'a> {
    watch: &'a Watch,
    was_running: u64,
    step: u64,
}

impl Watch {
    /// Makes the monitor enforce `timeout` on the calling thread's executions.
    pub fn set_timeout(self: &Arc<Self>, timeout: Duration) {
        static START: Once = Once::new();
        START.call_once(|| drop(thread::spawn(run_monitor)));
        let timer = Timer::new(timeout, ProcessorClock::for_current_thread());
        lock(&TIMERS).push((Arc::downgrade(self), timer));
    }

    /// Clears the decisions. `handler` is called on the monitor thread if a call times out.
    pub fn begin_execution(&self, handler: Handler) {
        let mut execution = lock(&self.execution);
        execution.decisions.clear();
        (execution.initial_status, execution.handler) = (self.status.load(Relaxed), Some(handler));
    }

    pub(crate) fn push_decision(&self, decision: Decision) {
        lock(&self.execution).decisions.push(decision);
    }

    pub fn get_decisions(&self) -> Vec<Decision> {
        lock(&self.execution).decisions.clone()
    }

    /// Whether a [`Timer`] has found that the running call is past its timeout.
    #[inline]
    pub fn has_expired(&self) -> bool {
        self.expired_status.load(Relaxed) == self.status.load(Relaxed) | 1
    }

    /// The code under test runs, with a new timeout, until the scope ends.
    #[inline]
    pub fn enter(&self) -> Scope<'_> {
        self.begin_scope(1, 2)
    }

    /// That code has called the program, and gets a new timeout when the scope ends.
    #[inline]
    pub fn leave(&self) -> Scope<'_> {
        self.begin_scope(0, 2)
    }

    /// The checker runs until the scope ends, and its time is not charged.
    #[inline]
    pub fn suspend(&self) -> Scope<'_> {
        self.begin_scope(0, 0)
    }

    /// The running call has done something that the step counter limits.
    pub fn restart_timeout(&self) {
        self.status.store(self.status.load(Relaxed) + 2, Relaxed);
    }

    #[inline]
    fn begin_scope(&self, is_running: u64, step: u64) -> Scope<'_> {
        let status = self.status.load(Relaxed);
        self.status.store((status & !1 | is_running) + step, Relaxed);
        Scope { watch: self, was_running: status & 1, step }
    }
}

impl Drop for Scope<'_> {
    #[inline]
    fn drop(&mut self) {
        let status = &self.watch.status;
        status.store((status.load(Relaxed) & !1 | self.was_running) + self.step, Relaxed);
    }
}

/// The time that the running call has taken.
pub struct Timer {
    timeout: Duration,
    clock: ProcessorClock,
    /// The watch's status, with the running bit set, and the clock's reading at the last tick.
    status: u64,
    processor_time: Duration,
    charged_time: Duration,
}

static TIMERS: Mutex<Vec<(Weak<Watch>, Timer)>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn run_monitor() {
    loop {
        thread::sleep(TICK);
        lock(&TIMERS).retain_mut(|(watch, timer)| {
            let Some(watch) = watch.upgrade() else { return false };
            if timer.charge_tick(&watch, TICK / BLOCKED_FACTOR).is_some() && confirm_hang(&watch) {
                let execution = &mut *lock(&watch.execution);
                execution.handler.take().into_iter().for_each(|it| it(execution.decisions.clone()));
            }
            true
        });
    }
}

/// A call that has panicked may only be waiting for the panic hook to print its backtrace.
fn confirm_hang(watch: &Watch) -> bool {
    // The standard library captures and prints one backtrace at a time, so this waits for that one.
    drop(Backtrace::force_capture());
    thread::sleep(4 * TICK);
    watch.has_expired()
}

impl Timer {
    pub fn new(timeout: Duration, clock: ProcessorClock) -> Self {
        let (status, processor_time, charged_time) = Default::default();
        Self { timeout, clock, status, processor_time, charged_time }
    }

    /// Charges the running call the processor time of the last [`TICK`], or `minimum` if that is
    /// more. Returns how far the call is past its timeout.
    pub fn charge_tick(&mut self, watch: &Watch, minimum: Duration) -> Option<Duration> {
        let status = watch.status.load(Relaxed);
        let previous_time = mem::replace(&mut self.processor_time, self.clock.read());
        if mem::replace(&mut self.status, status | 1) != status | 1 {
            self.charged_time = Duration::ZERO;
            return None;
        }
        let used_time =
            (status & 1 == 1).then(|| self.processor_time.saturating_sub(previous_time))?;
        self.charged_time += used_time.clamp(minimum, TICK);
        let transition_count = status.saturating_sub(lock(&watch.execution).initial_status) / 2;
        let extension = TIME_PER_TRANSITION * transition_count.try_into().unwrap_or(u32::MAX);
        let overtime = self.charged_time.checked_sub(self.timeout.saturating_add(extension))?;
        watch.expired_status.store(status, Relaxed);
        Some(overtime)
    }
}

/// A thread's or a process's processor time, which any thread can read. Outside Linux it is always zero.
pub struct ProcessorClock(#[cfg(target_os = "linux")] libc::clockid_t);

#[cfg(target_os = "linux")]
impl ProcessorClock {
    pub const PROCESS: Self = Self(libc::CLOCK_PROCESS_CPUTIME_ID);

    fn for_current_thread() -> Self {
        let mut id = 0;
        // SAFETY: the calling thread is alive, and `id` is writable.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut id) };
        Self(id)
    }

    fn read(&self) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is writable. The call only fails if the thread has exited.
        unsafe { libc::clock_gettime(self.0, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }
}

#[cfg(not(target_os = "linux"))]
impl ProcessorClock {
    fn for_current_thread() -> Self {
        Self()
    }

    fn read(&self) -> Duration {
        Duration::ZERO
    }
}
