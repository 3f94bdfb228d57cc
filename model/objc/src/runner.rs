//! Runs executions of one program, one after another.

use std::cell::{Cell, RefCell};
use std::mem;
use std::rc::Rc;

use archeck_base::Heap;
use archeck_engine::{Budget, Conflict, Policy, Replayer, capture_panics};
use archeck_reference::{Judge, ObjectId, ThreadId};
use rustc_hash::FxHashSet;

use crate::state::Execution;
use crate::state::recorder::Recorder;
use crate::threads::{WorkerThreads, run_main_thread};
use crate::trace::Trace;
use crate::{
    Dependencies, End, Executable, Hang, Host, Outcome, Schedule, Strictness, Target, Variant,
    limits,
};

/// An execution that followed a schedule, with its trace.
#[derive(Clone, Debug)]
pub struct Replay {
    /// How it went.
    pub outcome: Outcome,
    /// What happened.
    pub trace: Trace,
    /// Whether every decision of the schedule could be taken, in order.
    pub fits: bool,
}

/// Runs one program on one target. Many executions cost least inside one
/// [`session`](archeck_engine::session).
pub struct Runner<'a> {
    pub(crate) target: &'a dyn Target,
    pub(crate) host: Host,
    executable: Executable,
    workers: Rc<WorkerThreads>,
    variant: Cell<Variant>,
}

impl<'a> Runner<'a> {
    /// Prepares to run a scenario.
    pub fn new(target: &'a dyn Target, scenario: &impl AsRef<Executable>) -> Self {
        let scenario = scenario.as_ref();
        let host = Host::new(target, scenario.info.clone(), scenario.frontend.create_interpreter());
        let scheduler = &host.0.scheduler;
        if let Some(timeout) = target.patience().filter(|_| !scheduler.executor.enforces_timeout())
        {
            scheduler.watch.set_timeout(timeout);
        }
        let workers = Rc::new(WorkerThreads(host.clone()));
        Self { target, host, executable: scenario.clone(), workers, variant: Cell::default() }
    }

    /// Whether the judge caches its steps between executions, which pays for many of them.
    #[must_use]
    pub fn memoizing(self, is_on: bool) -> Self {
        let profile = self.host.state().profile;
        self.host.state().judge = Judge::new(profile).memoizing(is_on);
        self
    }

    /// Whether each point with a choice yields to shuttle, whose scheduler then asks the policy. If
    /// not, shuttle is entered only for a real switch, which is faster. The schedules are the same.
    #[must_use]
    pub fn yielding_to_shuttle(self, is_on: bool) -> Self {
        self.host.0.scheduler.yields_to_executor.set(is_on);
        self
    }

    /// Makes executions end as [`End::Abandoned`] once `budget` is spent.
    pub fn limit(&self, budget: Budget) {
        self.host.state().budget = budget;
    }

    /// Cuts executions short after about this many instructions, if that is under the usual limit.
    pub fn limit_steps(&self, max_steps: u64) {
        self.host.state().max_steps = max_steps.min(limits::STEPS);
    }

    /// Sets the platform behaviour for [`Self::run`] and [`Self::run_shared`]. A schedule has its own.
    pub fn set_variant(&self, variant: Variant) {
        self.variant.set(variant);
    }

    /// The scenario that it runs.
    pub fn scenario(&self) -> &Executable {
        &self.executable
    }

    /// Runs one execution.
    pub fn run(&self, policy: impl Policy + 'static, heap: Heap) -> Outcome {
        self.run_shared(Rc::new(RefCell::new(policy)), heap)
    }

    /// Runs one execution under a policy that the caller continues to use.
    pub fn run_shared(&self, policy: Rc<RefCell<dyn Policy>>, heap: Heap) -> Outcome {
        self.execute(policy, heap, self.variant.get(), |_| {})
    }

    /// The same, and also returns where tasks accessed one slot.
    pub(crate) fn run_logging_conflicts(
        &self,
        policy: Rc<RefCell<dyn Policy>>,
        heap: Heap,
    ) -> (Outcome, Vec<Conflict>) {
        let outcome = self
            .execute(policy, heap, self.variant.get(), |run| run.conflicts = Some(Box::default()));
        (outcome, self.host.state().run.conflicts.take().unwrap_or_default().into_conflicts())
    }

    /// Runs one execution that follows a schedule as far as it can.
    pub fn follow(&self, schedule: &Schedule, heap: Heap) -> Outcome {
        self.execute(create_replayer(schedule), heap, schedule.variant, |_| {})
    }

    /// The same, and records what happens.
    pub fn replay(&self, schedule: &Schedule, heap: Heap) -> Replay {
        self.replay_watching(schedule, heap, None)
    }

    /// The same, and keeps the steps that concern one object even if the execution is long.
    pub fn replay_watching(
        &self,
        schedule: &Schedule,
        heap: Heap,
        watched: Option<ObjectId>,
    ) -> Replay {
        let recorder = Some(Box::new(Recorder::watching(watched)));
        let outcome = self.execute(create_replayer(schedule), heap, schedule.variant, |run| {
            run.recorder = recorder
        });
        let mut state = self.host.state();
        let mut trace = state.run.recorder.take().unwrap_or_default().trace;
        trace.objects =
            state.objects.iter().map(|(id, _)| (id, state.get_object_info(id))).collect();
        let tagged = state.objects.tagged.iter();
        trace.tagged =
            tagged.map(|(&bits, (class, text))| (bits, class.format_value(text))).collect();
        let threads = 0..state.machine.run.started_count as ThreadId;
        trace.clock_thread = threads.clone().find(|&thread| state.is_clock_thread(thread));
        trace.threads = threads.map(|thread| state.get_thread_name(thread)).collect();
        trace.queues = state.dispatch.labels.clone();
        let keys = 1..=state.objects.key_addresses.len() as u32;
        trace.keys = keys.map(|key| state.get_key_name(key)).collect();
        Replay { fits: state.machine.watch.get_decisions() == schedule.decisions, outcome, trace }
    }

    /// Takes the hashes of the local states that threads have been in since the last call. Two
    /// searches of one scenario can be compared by them.
    pub fn take_local_states(&self) -> FxHashSet<u64> {
        self.host.state().run.local_states.replace(FxHashSet::default()).unwrap_or_default()
    }

    /// Applies what executions have shown so far: thread bodies that are not interchangeable, and
    /// instructions that need scheduling points. A search must restart whenever the result changes.
    pub fn refine_reductions(&self) -> usize {
        self.host.state().machine.refine_reductions()
    }

    fn execute(
        &self,
        policy: Rc<RefCell<dyn Policy>>,
        heap: Heap,
        variant: Variant,
        configure: impl FnOnce(&mut Execution),
    ) -> Outcome {
        let (host, scheduler) = (&self.host, &self.host.0.scheduler);
        host.state().reset(heap, variant);
        configure(&mut host.state().run);
        scheduler.install_policy(policy);
        let executable = self.executable.clone();
        scheduler.watch.begin_execution(Box::new(move |decisions| {
            // Which rules made a difference is not visible from the monitor thread.
            let is_lenient = variant.strictness == Strictness::Lenient;
            let strictness = if is_lenient { Strictness::Lenient } else { Strictness::Strict };
            let schedule = Schedule { variant: Variant { strictness, ..variant }, decisions };
            Hang { executable, schedule, heap }.report_and_exit()
        }));
        let main = || capture_panics(|| run_main_thread(host, self.target));
        scheduler.executor.run(&main, self.workers.clone());
        // The subject holds the host, so it must be dropped for the machine to be freed.
        drop((host.0.subject.take(), scheduler.watch.enter()));

        let end = host.state().run.end.take().unwrap_or(End::Abandoned);
        scheduler.remove_policy(end == End::Abandoned, end == End::Clean);
        let state = &mut *host.state();
        let heap_policy = state.machine.heap.could_reuse;
        Outcome {
            end,
            races: mem::take(&mut state.run.races),
            marks: state.run.marks,
            steps: state.run.steps,
            instruction_count: state.run.instruction_count,
            output: mem::take(&mut state.run.output),
            unsupported: state.run.unsupported.take(),
            choices: state.machine.run.choices,
            dependencies: Dependencies { heap_policy, ..mem::take(&mut state.run.dependencies) },
            is_throttled: state.run.is_throttled,
            suspect: state.judge.suspicion().is_some(),
        }
    }
}

fn create_replayer(schedule: &Schedule) -> Rc<RefCell<Replayer>> {
    Rc::new(RefCell::new(Replayer::new(&schedule.decisions)))
}
