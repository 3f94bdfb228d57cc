//! The boundary between an execution and whatever chooses its interleaving.

use archeck_reference::ThreadId;
use shuttle::scheduler::Task;

use crate::decision::Position;
use crate::effect::Location;
use crate::machine::Machine;
use crate::simulation::Simulation;
use crate::thread_set::Threads;

/// How many runtime calls a sampled execution lets overlap.
pub const MAX_OVERLAPPING_CALLS: usize = 4;

/// Chooses which thread takes each step.
pub trait Policy {
    /// Picks an enabled thread, or abandons the execution with `None`.
    fn choose(&mut self, point: &mut Point<'_>) -> Option<ThreadId>;

    /// Whether a thread's `swap`th weak compare-and-swap fails although it could succeed.
    fn fails_spuriously(&mut self, _thread: ThreadId, _swap: u32) -> bool {
        false
    }

    /// Whether it will ask for fingerprints, which the execution must then maintain from its start.
    fn fingerprints(&self) -> bool {
        false
    }

    /// Whether it chooses at every optional point too: before each instruction, and before each
    /// access that no other thread should be able to observe.
    fn uses_optional_points(&self) -> bool {
        false
    }

    /// Sees the end of an execution that it did not abandon. `is_complete` is false if a finding or
    /// a limit stopped it.
    fn finish(&mut self, _point: &mut Point<'_>, _is_complete: bool) {}
}

/// The state between two steps.
pub struct Point<'a> {
    pub(crate) simulation: &'a mut dyn Simulation,
    pub(crate) current: ThreadId,
    pub(crate) enabled: Threads,
    /// shuttle's task for each thread, if shuttle's scheduler is asking.
    pub(crate) tasks: &'a [&'a Task],
}

impl Point<'_> {
    fn get_machine(&self) -> &Machine {
        self.simulation.get_machine()
    }

    /// The thread that took the last step.
    pub fn current(&self) -> ThreadId {
        self.current
    }

    /// How far that thread has run, this point included.
    pub fn get_position(&self) -> Position {
        self.get_machine().thread().position
    }

    /// The scheduling point after which a thread's next step makes its access.
    pub(crate) fn get_next_point(&self, thread: ThreadId) -> u32 {
        let thread = &self.get_machine().threads[usize::from(thread)];
        thread.position.point + u32::from(thread.skips_next_point)
    }

    /// The threads that can take the next step.
    pub fn enabled(&self) -> Threads {
        self.enabled
    }

    /// The enabled threads, except those that would begin a call while [`MAX_OVERLAPPING_CALLS`] are
    /// in progress. The judge's work grows exponentially with the overlap, and few bugs need more.
    pub fn limit_overlap(&self) -> Threads {
        let Machine { threads, run, .. } = self.get_machine();
        if run.alive.len() <= MAX_OVERLAPPING_CALLS {
            return self.enabled;
        }
        let mut calling = Threads::default();
        let is_calling = |&thread: &ThreadId| threads[usize::from(thread)].open_call_count > 0;
        run.alive.iter().filter(is_calling).for_each(|thread| calling.insert(thread));
        let continuing = Threads(self.enabled.0 & calling.0);
        let has_room = calling.len() < MAX_OVERLAPPING_CALLS;
        if has_room || continuing.is_empty() { self.enabled } else { continuing }
    }

    /// Whether the thread that took the last step is between two accesses of one runtime call.
    pub fn is_mid_call(&self) -> bool {
        self.get_machine().thread().open_call_count > 0
    }

    /// The default choice: the same thread if it can run, or else the first.
    pub fn get_default_thread(&self) -> ThreadId {
        self.enabled.get_or_first(self.current).unwrap_or_default()
    }

    /// What a thread's next step is about to access. A thread that has not begun has none.
    pub fn get_next_location(&self, thread: ThreadId) -> Option<Location> {
        self.get_machine().threads[usize::from(thread)].next_location
    }
}
