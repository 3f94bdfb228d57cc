//! Searches for a schedule under which a candidate reproduces the original program's outcome.

use std::cell::RefCell;
use std::rc::Rc;

use archeck_scenario::Program;
use archeck_scenario::tree::Heap;

use crate::screening::screen_trials;
use crate::search::{self, Reduced, Search};
use crate::{
    Budget, Decision, End, Finding, Limit, Outcome, Runner, Sampler, Scenario, Target, session,
};

/// The search limits, in executions, so that the result does not depend on the machine's speed.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    sample_count: u64,
    search_count: u64,
}

pub(super) const QUICK_SEARCH: Effort = Effort { sample_count: 12, search_count: 0 };
pub(super) const FULL_SEARCH: Effort = Effort { sample_count: 48, search_count: 1500 };

#[derive(Clone, Copy)]
pub(super) struct ScheduleSearch<'a> {
    pub target: &'a dyn Target,
    pub effort: Effort,
    pub budget: &'a Budget,
    /// The instruction count after which a candidate is treated as nonterminating.
    pub max_steps: u64,
}

pub(super) fn exceeds_step_limit(outcome: &Outcome) -> bool {
    outcome.end == End::CutShort(Limit::Steps)
}

type Predicate<'a> = &'a dyn Fn(&Outcome) -> bool;

impl ScheduleSearch<'_> {
    /// Returns an outcome that satisfies `predicate`, trying the schedule of `hint`, then samples,
    /// then a search. Returns `None` if `program` does not lower.
    pub(super) fn find(
        &self,
        program: &Program,
        hint: &Finding,
        predicate: Predicate<'_>,
    ) -> Option<Outcome> {
        let runner = Runner::new(self.target, &Scenario::new(program).ok()?);
        runner.limit(self.budget.clone());
        runner.limit_steps(self.max_steps);
        runner.set_variant(hint.schedule.variant);
        // Quarantine detects more faults, and gives more precise reports.
        let mut heaps = vec![Heap::Quarantine, hint.heap];
        heaps.dedup();
        // A hang takes as long as thousands of other executions, so the first ends the search.
        let is_final = |it: &Outcome| {
            predicate(it) || exceeds_step_limit(it) || it.finding().is_some_and(Finding::is_hang)
        };
        session(|| heaps.into_iter().find_map(|heap| self.find_on(&runner, heap, hint, &is_final)))
            .filter(predicate)
    }

    fn find_on(
        &self,
        runner: &Runner<'_>,
        heap: Heap,
        hint: &Finding,
        predicate: Predicate<'_>,
    ) -> Option<Outcome> {
        let first = runner.follow(&hint.schedule, heap);
        let choices = first.choices;
        let spurious = hint.schedule.decisions.iter().any(|it| matches!(it, Decision::Fail { .. }));
        if predicate(&first) || (choices == 0 && !spurious) {
            return Some(first).filter(predicate);
        }
        let sample = |seed| Some(runner.run(Sampler::mixed(seed, choices), heap)).filter(predicate);
        let seeds: Vec<_> = (0..self.effort.sample_count).collect();
        let sampled =
            screen_trials(self.target, &seeds, &|seed| sample(seed).is_none().then_some(1))
                .take_while(|_| !self.budget.is_exhausted())
                .find_map(|(seed, passed)| passed.is_none().then(|| sample(seed)).flatten());
        if sampled.is_some() || choices == 0 || !self.target.is_transparent() {
            return sampled;
        }
        let search = Rc::new(RefCell::new(Reduced::new(search::CACHE_STATES)));
        let has_next = |&index: &u64| index == 0 || search.borrow_mut().advance();
        let indexes = (0..self.effort.search_count).take_while(|_| !self.budget.is_exhausted());
        let run = |_| runner.run_shared(search.clone(), heap);
        indexes.take_while(has_next).map(run).find(predicate)
    }
}
