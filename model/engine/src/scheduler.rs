//! Scheduling points: the only places where the running thread changes.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;

use archeck_reference::ThreadId;
use shuttle::scheduler::Task;

use crate::decision::Decision;
use crate::effect::Location;
use crate::executor::Executor;
use crate::machine::Wait;
use crate::policy::{Point, Policy};
use crate::simulation::Simulation;
use crate::thread_set::Threads;
use crate::timeout::Watch;

/// A simulation, with what runs and schedules its threads. No thread borrows `state` across a
/// scheduling point.
pub struct Scheduler<S> {
    pub state: RefCell<S>,
    pub executor: Box<dyn Executor>,
    pub watch: Arc<Watch>,
    /// Whether every choice goes through the executor's own scheduler. If not, the executor is
    /// entered only for a real switch. The schedules are the same.
    pub yields_to_executor: Cell<bool>,
    policy: RefCell<Option<Rc<RefCell<dyn Policy>>>>,
}

impl<S: Simulation> Scheduler<S> {
    pub fn new(state: S, executor: Box<dyn Executor>) -> Self {
        let (watch, (yields_to_executor, policy)) =
            (state.get_machine().watch.clone(), Default::default());
        Self { state: RefCell::new(state), executor, watch, yields_to_executor, policy }
    }

    /// Sets the policy of an execution, once the machine has been reset.
    pub fn install_policy(&self, policy: Rc<RefCell<dyn Policy>>) {
        let mut state = self.state.borrow_mut();
        let run = &mut state.get_machine_mut().run;
        run.hashes_reads = policy.borrow().fingerprints();
        run.uses_optional_points = policy.borrow().uses_optional_points();
        self.policy.replace(Some(policy));
    }

    /// Removes the policy, and calls [`Policy::finish`] unless the execution was abandoned.
    pub fn remove_policy(&self, is_abandoned: bool, is_complete: bool) {
        if let Some(policy) = self.policy.take().filter(|_| !is_abandoned) {
            let simulation = &mut *self.state.borrow_mut();
            let mut point =
                Point { simulation, current: 0, enabled: Threads::default(), tasks: &[] };
            policy.borrow_mut().finish(&mut point, is_complete);
        }
    }

    /// A scheduling point: any other thread may run first. Gives nothing if the execution has
    /// stopped and the wait will never end.
    #[inline]
    pub fn yield_to_scheduler(&self, wait: Wait, next_location: Location) -> Option<RefMut<'_, S>> {
        let mut state = self.state.borrow_mut();
        let machine = state.get_machine_mut();
        let (id, is_waiting) = (machine.current, wait != Wait::Nothing);
        if !machine.is_concurrent() && !is_waiting {
            return Some(state);
        }
        if is_waiting {
            machine.run.waiting.insert(id);
        }
        machine.hash_observed_value(next_location);
        let thread = machine.thread_mut();
        (thread.wait, thread.next_location) = (wait, Some(next_location));
        thread.advance_position();
        if !std::mem::take(&mut thread.skips_next_point) || is_waiting {
            state = self.run_next_thread(state);
        }
        if !is_waiting {
            return Some(state);
        }
        let is_ready = can_run(&*state, id);
        let machine = state.get_machine_mut();
        machine.thread_mut().wait = Wait::Nothing;
        machine.run.waiting.remove(id);
        is_ready.then_some(state)
    }

    /// Lets other threads run at an optional point that has been counted.
    #[cold]
    pub fn take_optional_point(&self, next_location: Location) {
        let mut state = self.state.borrow_mut();
        let machine = state.get_machine_mut();
        if machine.is_concurrent() && !machine.run.is_stopped {
            machine.hash_observed_value(next_location);
            let thread = machine.thread_mut();
            (thread.next_location, thread.skips_next_point) = (Some(next_location), false);
            drop(self.run_next_thread(state));
        }
    }

    /// Returns when the calling thread runs again.
    #[inline]
    fn run_next_thread<'a>(&'a self, mut state: RefMut<'a, S>) -> RefMut<'a, S> {
        let _suspension = self.watch.suspend();
        if self.yields_to_executor.get() && find_enabled(&*state).len() != 1 {
            drop(state);
            let has_yielded = self.executor.yield_to_scheduler();
            state = self.state.borrow_mut();
            if has_yielded {
                return state;
            }
        }
        let current = state.get_machine().current;
        let next = self.select_next_thread(&mut state, &[]);
        if next == current {
            return state;
        }
        drop(state);
        self.executor.switch(next);
        self.state.borrow_mut()
    }

    /// Asks the policy, records its decision, and makes the chosen thread the current one.
    #[inline]
    pub fn select_next_thread(&self, state: &mut S, tasks: &[&Task]) -> ThreadId {
        let mut enabled = find_enabled(state);
        if enabled.is_empty() && !state.get_machine().run.is_stopped {
            state.get_machine_mut().wake_waiters(Wait::Spin);
            if find_enabled(state).is_empty() {
                state.resolve_stall();
            }
            enabled = find_enabled(state);
        }
        let is_stopped = state.get_machine().run.is_stopped;
        let chosen = if is_stopped { None } else { self.consult_policy(state, enabled, tasks) };
        let next = chosen.unwrap_or_else(|| select_thread_to_unwind(state));
        state.get_machine_mut().current = next;
        next
    }

    #[inline]
    fn consult_policy(&self, state: &mut S, enabled: Threads, tasks: &[&Task]) -> Option<ThreadId> {
        let thread = state.get_machine().current;
        let mut point = Point { simulation: state, current: thread, enabled, tasks };
        let default = point.get_default_thread();
        let next = self.policy.borrow().as_ref()?.borrow_mut().choose(&mut point)?;
        assert!(enabled.contains(next), "a policy chose thread {next}, which cannot run");
        let machine = state.get_machine_mut();
        machine.effects.clear();
        machine.run.last_spawned = None;
        machine.run.choices += u32::from(enabled.len() > 1);
        if next != default {
            let position = machine.thread().position;
            self.watch.push_decision(Decision::Switch { thread, position, to: next });
            if default == thread {
                machine.run.preemptions += 1;
                state.record_preemption();
            }
        }
        Some(next)
    }

    /// Whether the policy makes the running thread's next weak compare-and-swap fail.
    pub fn fails_spuriously(&self, state: &mut S) -> bool {
        let _suspension = self.watch.suspend();
        let machine = state.get_machine_mut();
        machine.thread_mut().swap_count += 1;
        let (thread, swap, policy) =
            (machine.current, machine.thread().swap_count, self.policy.borrow());
        let fails = !machine.run.is_stopped
            && policy.as_ref().is_some_and(|it| it.borrow_mut().fails_spuriously(thread, swap));
        if fails {
            self.watch.push_decision(Decision::Fail { thread, swap });
        }
        fails
    }
}

#[inline]
fn can_run(state: &impl Simulation, thread: ThreadId) -> bool {
    let machine = state.get_machine();
    match machine.threads[usize::from(thread)].wait {
        Wait::Nothing => true,
        Wait::Lock(key) => machine.locks.get_owner(key).is_none(),
        Wait::Condition => state.is_ready(thread),
        Wait::Spin | Wait::Wake(_) => false,
        Wait::OtherExits => machine.run.alive == Threads::only(thread),
    }
}

#[inline]
fn find_enabled(state: &impl Simulation) -> Threads {
    let run = &state.get_machine().run;
    let mut enabled = run.alive;
    run.waiting.iter().filter(|&it| !can_run(state, it)).for_each(|it| enabled.remove(it));
    enabled
}

/// Stops the machine. Threads that can finish their call go first, so that few have to be unwound.
#[cold]
fn select_thread_to_unwind(state: &mut impl Simulation) -> ThreadId {
    let machine = state.get_machine_mut();
    if !machine.run.is_stopped {
        machine.stop();
    }
    for thread in machine.run.alive.iter().filter(|&it| !machine.threads[usize::from(it)].has_begun)
    {
        machine.run.alive.remove(thread);
    }
    let machine = state.get_machine();
    let is_blocked =
        |&thread: &ThreadId| machine.threads[usize::from(thread)].wait != Wait::OtherExits;
    let next = find_enabled(state).get_or_first(machine.current);
    next.or_else(|| machine.run.alive.iter().find(is_blocked)).expect("some thread is left to end")
}
