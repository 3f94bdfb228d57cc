//! Finds a simpler schedule for a finding, without changing the program.

use std::cell::RefCell;
use std::rc::Rc;

use archeck_engine::search::{self, Bounded, Search};
use archeck_engine::{Budget, LONG_EXECUTION, Point, Policy, Replayer, Threads, session};
use archeck_reference::ThreadId;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{End, Finding, Outcome, Runner, Schedule};

/// Instructions that the search for fewer preemptions may run, so that its result does not depend
/// on the machine's speed.
const SEARCH_STEPS: u64 = 300_000;
/// What an execution counts for in those, if it may cost a process.
const OPAQUE_STEPS: u64 = 5000;

/// A schedule with at most this many preemptions is easy to read.
const FEW_PREEMPTIONS: u32 = 2;

/// The default schedule, except at some choices, each with a number that picks another thread.
struct Preemptor {
    preemptions: Vec<(u32, usize)>,
    choices: u32,
}

impl Policy for Preemptor {
    fn choose(&mut self, point: &mut Point<'_>) -> Option<ThreadId> {
        let others = point.enabled().without(Threads::only(point.get_default_thread()));
        self.choices += u32::from(!others.is_empty());
        let pick =
            self.preemptions.iter().find(|(at, _)| *at == self.choices && !others.is_empty());
        pick.map_or(Some(point.get_default_thread()), |(_, pick)| {
            others.iter().nth(pick % others.len())
        })
    }
}

impl Runner<'_> {
    /// The same kind of finding with as few preemptions as a short search can find, and with no
    /// decision that could be dropped, unless the budget is spent first.
    pub fn simplify(&self, finding: &Finding, budget: &Budget) -> Finding {
        self.limit(budget.clone());
        self.set_variant(finding.schedule.variant);
        let simplest = session(|| {
            let sampled =
                self.sample_fewer_preemptions(finding, budget).unwrap_or_else(|| finding.clone());
            let searched = self.search_fewer_preemptions(&sampled, budget).unwrap_or(sampled);
            self.drop_decisions(searched, budget)
        });
        self.limit(Budget::UNLIMITED);
        simplest
    }

    /// In a long program a depth-first search makes no progress, but a race may recur all along it.
    fn sample_fewer_preemptions(&self, finding: &Finding, budget: &Budget) -> Option<Finding> {
        if finding.preemptions <= FEW_PREEMPTIONS {
            return None;
        }
        let length = self.run(Replayer::default(), finding.heap).choices;
        let (mut random, mut steps) = (Xoshiro256PlusPlus::seed_from_u64(0), 0);
        for count in (1..=FEW_PREEMPTIONS).cycle() {
            let mut draw = || (random.random_range(0..=length), random.random::<u32>() as usize);
            let policy =
                Preemptor { preemptions: (0..count).map(|_| draw()).collect(), choices: 0 };
            let outcome = self.run(policy, finding.heap);
            steps += outcome.steps + if self.target.is_transparent() { 0 } else { OPAQUE_STEPS };
            let simpler = take_same_kind(finding, outcome);
            if simpler.is_some() || steps > 4 * SEARCH_STEPS || budget.is_exhausted() {
                return simpler;
            }
        }
        None
    }

    fn search_fewer_preemptions(&self, finding: &Finding, budget: &Budget) -> Option<Finding> {
        // The search could not tell such a subject's states apart.
        if !self.target.is_transparent() || finding.preemptions == 0 {
            return None;
        }
        let is_long = self.follow(&finding.schedule, finding.heap).choices > LONG_EXECUTION;
        let (capacity, mut steps) = (if is_long { 0 } else { search::CACHE_STATES }, 0);
        for bound in 0..finding.preemptions {
            let search = Rc::new(RefCell::new(Bounded::new(bound, capacity)));
            loop {
                let outcome = self.run_shared(search.clone(), finding.heap);
                steps += outcome.steps;
                if let Some(simpler) = take_same_kind(finding, outcome) {
                    return Some(simpler);
                }
                if steps > SEARCH_STEPS || budget.is_exhausted() {
                    return None;
                }
                if !search.borrow_mut().advance() {
                    break;
                }
            }
        }
        None
    }

    fn drop_decisions(&self, mut best: Finding, budget: &Budget) -> Finding {
        let mut chunk = best.schedule.decisions.len();
        while chunk > 0 && !budget.is_exhausted() {
            let (before, mut start) = (best.schedule.decisions.len(), 0);
            while start < best.schedule.decisions.len() && !budget.is_exhausted() {
                let mut decisions = best.schedule.decisions.clone();
                decisions.drain(start..decisions.len().min(start + chunk));
                let schedule = Schedule { decisions, ..best.schedule };
                match take_same_kind(&best, self.follow(&schedule, best.heap)) {
                    Some(simpler) if simpler.preemptions <= best.preemptions => best = simpler,
                    _ => start += chunk,
                }
            }
            if chunk > 1 || best.schedule.decisions.len() == before {
                chunk /= 2;
            }
        }
        best
    }
}

fn take_same_kind(finding: &Finding, outcome: Outcome) -> Option<Finding> {
    match outcome.end {
        End::Found(found) if found.kind == finding.kind => Some(*found),
        _ => None,
    }
}
