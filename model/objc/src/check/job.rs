//! Runs the executions of a [`Plan`] on one thread, and gathers what they show.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use archeck_base::{FindingKind, Heap};
use archeck_engine::search::Search;
use archeck_engine::{Budget, Method, Pass, Plan, Replayer, Urgency, digest, session};

use super::options::Options;
use super::passes::Passes;
use super::report::{Bounds, Coverage, Report};
use crate::finding::{End, Finding, Outcome, merge_race};
use crate::{Executable, Limit, Runner, Target};

/// The least time for the default schedules, without which a check has no result at all.
const DEFAULT_SCHEDULE_TIME: Duration = Duration::from_secs(20);
/// The work after which a new session starts, which keeps shuttle's log short.
const SESSION_WORK: u64 = 2_000_000;
/// What starting and auditing an execution counts for in its work.
const SETUP_WORK: u64 = 20;

pub(super) struct Job<'a> {
    pub runner: Runner<'a>,
    options: &'a Options,
    /// Job 0 searches, and the others only sample.
    index: u64,
    /// The work at which every job stops, so that the result does not depend on their speeds.
    /// It guards no other data, so it has no partner.
    final_work: &'a AtomicU64,
    budget: Budget,
    default_schedule_budget: Budget,
    plan: Plan,
    passes: Passes,
    sample_count: u64,
    report: Report,
    /// Each with the job's work up to it.
    findings: Vec<(u64, Finding)>,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        target: &'a dyn Target,
        scenario: &Executable,
        options: &'a Options,
        index: u64,
        final_work: &'a AtomicU64,
    ) -> Self {
        let default_schedule_time = if index == 0 { DEFAULT_SCHEDULE_TIME } else { Duration::ZERO };
        // The searches prune by state hashes, which leave out what an opaque subject keeps.
        let can_search = index == 0 && target.is_transparent();
        Self {
            runner: Runner::new(target, scenario),
            options,
            index,
            final_work,
            budget: options.create_budget(options.time),
            default_schedule_budget: options.create_budget(options.time.max(default_schedule_time)),
            plan: Plan::new(can_search, options.exhaustive, options.executions.unwrap_or(u64::MAX)),
            passes: Passes::new(scenario),
            sample_count: 0,
            report: Report::default(),
            findings: Vec::new(),
        }
    }

    /// Runs until the plan is complete, a finding decides the check, or the budget is spent.
    pub(super) fn run_plan(&mut self, report_progress: &mut dyn FnMut(u64)) {
        let scenario = self.runner.scenario().clone();
        if let Some(saved) = scenario.schedule.as_ref().filter(|_| self.index == 0) {
            self.runner.limit(self.default_schedule_budget.clone());
            let outcome = self.runner.follow(saved, scenario.heap.unwrap_or(Heap::Quarantine));
            self.record_outcome(outcome);
        }
        while session(|| self.run_session()) {
            report_progress(self.plan.execution_count);
        }
        if self.index == 0 {
            self.final_work.fetch_min(self.plan.work, Relaxed);
        }
    }

    /// Runs each pass under a search of shuttle's, until that ends.
    pub(super) fn run_external(&mut self, create_search: &dyn Fn() -> Rc<RefCell<dyn Search>>) {
        self.runner.host.0.scheduler.yields_to_executor.set(true);
        self.runner.limit(self.budget.clone());
        let mut index = 0;
        while let Some(&Coverage { heap, variant, .. }) = self.passes.coverage.get(index) {
            let search = create_search();
            self.runner.set_variant(variant);
            // Returns whether the search has more executions.
            let mut run_session = || {
                let final_session_work = self.plan.work + SESSION_WORK;
                while !self.must_stop(false) && search.borrow_mut().advance() {
                    let outcome = self.runner.run_shared(search.clone(), heap);
                    // shuttle's PCT scheduler panics after an execution with no choice.
                    let has_choices = outcome.choices > 0;
                    self.record_execution(index, Method::Sample, outcome);
                    if !has_choices || self.plan.work >= final_session_work {
                        return has_choices;
                    }
                }
                false
            };
            while session(&mut run_session) {}
            index += 1;
        }
    }

    fn must_stop(&self, is_essential: bool) -> bool {
        let is_capped = self.options.executions.is_some_and(|it| self.plan.execution_count >= it);
        self.report.stopped_at_finding
            || self.plan.work >= self.final_work.load(Relaxed)
            || is_capped && !is_essential
            || self.get_budget(is_essential).is_exhausted()
    }

    /// A default schedule is essential if there would otherwise be no result, or no other schedule.
    fn get_budget(&self, is_essential: bool) -> &Budget {
        if is_essential { &self.default_schedule_budget } else { &self.budget }
    }

    /// Returns whether there is more to do.
    fn run_session(&mut self) -> bool {
        let final_session_work = self.plan.work + SESSION_WORK;
        while self.plan.work < final_session_work {
            let Some((index, method)) = self.plan.select_next() else { return false };
            let is_essential = method == Method::Default && self.plan.passes[0].length == 0;
            if self.must_stop(is_essential) {
                return false;
            }
            self.runner.limit(self.get_budget(is_essential).clone());
            self.execute(index, method, is_essential);
        }
        true
    }

    fn execute(&mut self, index: usize, method: Method, is_essential: bool) {
        let (runner, pass) = (&self.runner, &mut self.plan.passes[index]);
        let (generation, Coverage { heap, variant, .. }) =
            (runner.refine_reductions(), self.passes.coverage[index]);
        runner.set_variant(variant);
        let is_cached = !pass.is_long() || self.options.exhaustive;
        let capacity = if is_cached { self.options.cache_states } else { 0 };
        let seed = digest((self.options.seed, self.index << 48 | self.sample_count));
        self.sample_count += u64::from(matches!(method, Method::Sample | Method::SpuriousSample));
        let policy = pass.get_policy(method, generation, capacity, seed);
        let logs_conflicts = matches!(method, Method::Default | Method::Reversal);
        let (mut outcome, conflicts) = match logs_conflicts {
            true => runner.run_logging_conflicts(policy, heap),
            false => (runner.run_shared(policy, heap), Vec::new()),
        };
        let is_interrupted =
            outcome.end == End::Abandoned && runner.host.state().budget.is_exhausted();
        if method == Method::Reversal && !is_interrupted {
            pass.reversals.remove_next();
        }
        let get_decisions = || runner.host.0.scheduler.watch.get_decisions();
        pass.reversals.add_conflicts(conflicts, get_decisions);
        if is_interrupted && is_essential && !self.options.is_stopped() {
            outcome.end = End::CutShort(Limit::Time);
        }
        // Samples limit how many calls overlap, so they can continue where a search cannot.
        if outcome.end == End::CutShort(Limit::ModelStates)
            && matches!(method, Method::Bounded | Method::Reduced | Method::Reversal)
        {
            (outcome.end, outcome.is_throttled) = (End::Abandoned, true);
        }
        pass.length = pass.length.max(outcome.choices);
        pass.is_throttled |= outcome.is_throttled;
        // A search is invalid if it relied on a reduction that has just proved wrong.
        let is_clean_default = method == Method::Default && outcome.finding().is_none();
        if !is_interrupted && (runner.refine_reductions() == generation || is_clean_default) {
            pass.advance(method, outcome.choices);
        }
        let race_count = self.report.races.len();
        self.record_execution(index, method, outcome);
        // Logging conflicts is slow, so an execution is run again for it if it notes a new race.
        if self.report.races.len() > race_count
            && !logs_conflicts
            && !self.report.stopped_at_finding
        {
            let decisions = self.runner.host.0.scheduler.watch.get_decisions();
            let policy = Rc::new(RefCell::new(Replayer::new(&decisions)));
            let (_, conflicts) = self.runner.run_logging_conflicts(policy, heap);
            self.plan.passes[index].reversals.add_conflicts(conflicts, || decisions);
        }
    }

    fn record_execution(&mut self, index: usize, method: Method, mut outcome: Outcome) {
        let is_drawn = matches!(method, Method::Sample | Method::SpuriousSample | Method::Reversal);
        self.passes.coverage[index].sampled += u64::from(is_drawn && outcome.end != End::Abandoned);
        let work = outcome.steps + u64::from(outcome.choices) + SETUP_WORK;
        self.plan.charge_work(index, method, work);
        let dependencies = std::mem::take(&mut outcome.dependencies);
        self.record_outcome(outcome);
        if !self.report.stopped_at_finding && self.report.limit.is_none() {
            self.passes.add_passes(self.runner.scenario(), index, dependencies);
            self.plan.passes.resize_with(self.passes.coverage.len(), Pass::default);
            let is_compiled = self.runner.scenario().source.is_some();
            // A race that leaks can often crash too, with one more preemption.
            self.plan.suspects_fault = is_compiled && !self.findings.is_empty();
            self.plan.starts_all_passes = is_compiled && !self.report.races.is_empty();
            self.plan.needs_spurious_samples = self.passes.dependencies.spurious_failures;
        }
    }

    fn record_outcome(&mut self, outcome: Outcome) {
        if self.plan.execution_count == 0 {
            self.report.output = outcome.output;
        }
        self.plan.execution_count += 1;
        self.report.unsupported =
            self.report.unsupported.take().or(outcome.unsupported.map(|it| *it));
        outcome.races.into_iter().for_each(|race| merge_race(&mut self.report.races, race));
        match outcome.end {
            End::Found(finding) => self.record_finding(*finding),
            End::CutShort(limit) => _ = self.report.limit.get_or_insert(limit),
            End::Clean | End::Abandoned => {}
        }
    }

    fn record_finding(&mut self, finding: Finding) {
        if is_decisive(self.runner.scenario(), self.options, finding.kind) {
            self.report.stopped_at_finding = true;
            self.final_work.fetch_min(self.plan.work, Relaxed);
        }
        let mut known = self.findings.iter().filter(|(_, known)| known.kind == finding.kind);
        if known.all(|(_, known)| finding.preemptions < known.preemptions) {
            self.findings.push((self.plan.work, finding));
        }
    }

    /// The report without its findings, and those.
    pub(super) fn summarize(&mut self) -> (Report, Vec<(u64, Finding)>) {
        let (plan, passes, scenario) = (&self.plan, &self.passes, self.runner.scenario());
        let mut report = std::mem::take(&mut self.report);
        for (pass, &coverage) in plan.passes.iter().zip(&passes.coverage) {
            let is_valid = report.limit.is_none() && !pass.is_throttled;
            let (exhausted, preemptions) =
                (is_valid && plan.is_finished(pass), pass.preemptions.filter(|_| is_valid));
            report.coverage.push(Coverage { exhausted, preemptions, ..coverage });
        }
        report.executions = plan.execution_count;
        report.exhaustive =
            !passes.omits_addresses && report.coverage.iter().all(|it| it.exhausted);
        let has_races = !report.races.is_empty();
        let has_unreversed = |urgency| {
            let mut passes = plan.passes.iter().filter(|it| !it.is_searched);
            passes.any(|it| it.reversals.has_pending(urgency) || has_races && !it.is_started())
        };
        report.has_unreversed_races = has_unreversed(Urgency::Required);
        report.bounds = Bounds {
            workers: scenario.workers,
            sentinel: (passes.dependencies.sentinel && !scenario.varies_sentinel)
                .then(|| scenario.sentinel.unwrap_or(false)),
            limits_overlap: plan.passes.iter().any(|pass| pass.is_throttled),
            omits_addresses: passes.omits_addresses,
            omits_reversals: has_unreversed(Urgency::High) && !report.has_unreversed_races,
            samples_spurious_failures: passes.dependencies.spurious_failures,
            assumptions: passes.dependencies.assumptions,
            trusts_transparency: self.runner.target.is_transparent()
                && !self.runner.host.state().is_builtin,
        };
        (report, std::mem::take(&mut self.findings))
    }
}

/// Whether a finding of this kind ends a check.
pub(super) fn is_decisive(scenario: &Executable, options: &Options, kind: FindingKind) -> bool {
    let is_answer = match scenario.expect.is_clean() {
        // A race that leaks can often crash too, and the crash matters more.
        true => kind != FindingKind::Leak,
        false => scenario.expect.contains(kind) || kind == FindingKind::Divergence,
    };
    is_answer && !options.all
}
