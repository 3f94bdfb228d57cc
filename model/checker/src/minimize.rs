//! Reduces a failure to the smallest program and schedule that give the same finding.

mod reproducer;
mod schedule_search;

use std::path::Path;
use std::time::Duration;

use archeck_scenario::shrink::shrink;
use archeck_scenario::{FindingKind, Program};

pub use self::reproducer::Reproducer;
use self::schedule_search::{FULL_SEARCH, QUICK_SEARCH, ScheduleSearch, exceeds_step_limit};
use crate::{Budget, Builtin, Finding, Outcome, Runner, Scenario, Target};

/// The default timeout for minimizing one failure.
pub const TIME_CAP: Duration = Duration::from_secs(5);

/// Minimizes a program that showed a finding, and keeps the finding's kind.
///
/// A program that diverges and has no fault or race of its own gains none, so that it passes once the
/// runtime is fixed. Unless `time` expires, no statement, thread or decision of the schedule
/// can then be removed. The result has been printed, parsed and replayed. `None` means that
/// `finding` did not replay.
pub fn minimize(
    target: &dyn Target,
    program: &Program,
    finding: &Finding,
    time: Duration,
) -> Option<Reproducer> {
    minimize_with(target, program, finding, time, &|other| other.kind == finding.kind)
}

/// As [`minimize`], but `is_same` decides whether a candidate's finding is the same failure.
pub(crate) fn minimize_with(
    target: &dyn Target,
    program: &Program,
    finding: &Finding,
    time: Duration,
    is_same: &dyn Fn(&Finding) -> bool,
) -> Option<Reproducer> {
    let budget = Budget::from_timeout(time);
    let (mut smallest, mut best) = (program.clone(), finding.clone());
    smallest.directives.schedule.clear();
    let count_steps = |target, program: &Program| {
        let runner = Runner::new(target, &Scenario::new(program).ok()?);
        runner.limit(budget.clone());
        Some(runner.follow(&finding.schedule, finding.heap).steps)
    };
    // An edit can make a program nonterminating, as when a `dealloc` then instantiates its own
    // class. So a candidate's step limit is a small multiple of the step count of `program`.
    let steps = count_steps(target, &smallest)?;
    let max_steps = 10_000 + 8 * steps.max(count_steps(&Builtin, &remove_defect(&smallest))?);
    // Most candidates pass, which is expensive to show, so the full search runs on few of them.
    for effort in [QUICK_SEARCH, FULL_SEARCH] {
        let search = ScheduleSearch { target, effort, budget: &budget, max_steps };
        let is_legal = |program: &Program, hint: &Finding| {
            let search = ScheduleSearch { target: &Builtin, ..search };
            let found = search.find(&remove_defect(program), hint, &has_program_fault);
            found.is_none() && !budget.is_exhausted()
        };
        let stays_legal = finding.kind == FindingKind::Divergence && is_legal(&smallest, &best);
        let still_fails = |candidate: &Program| {
            let is_rejected = || stays_legal && !is_legal(candidate, &best);
            // Do the cheaper test first: `is_rejected` for an opaque target, else the search.
            if !target.is_transparent() && is_rejected() {
                return false;
            }
            let found = search.find(candidate, &best, &|it| it.finding().is_some_and(is_same));
            let found = found.filter(|_| !target.is_transparent() || !is_rejected());
            found.and_then(|it| it.finding().cloned()).map(|finding| best = finding).is_some()
        };
        smallest = shrink(smallest, budget.deadline, still_fails).program;
        let runner = Runner::new(target, &Scenario::new(&smallest).ok()?);
        let simpler = runner.simplify(&best, &budget);
        if is_same(&simpler) {
            best = simpler;
        }
    }
    Reproducer::replayed(target, smallest, &best, !budget.is_exhausted())
        .or_else(|| Reproducer::replayed(target, program.clone(), finding, false))
}

fn remove_defect(program: &Program) -> Program {
    let mut program = program.clone();
    program.directives.fault = None;
    program
}

fn has_program_fault(outcome: &Outcome) -> bool {
    !outcome.races.is_empty()
        || exceeds_step_limit(outcome)
        || outcome.finding().is_some_and(|it| it.kind != FindingKind::Divergence)
}

/// The shell command that replays a saved failure, from a checkout of this project.
pub fn replay_command(path: &Path) -> String {
    let path = path.to_string_lossy();
    format!("cargo run -- replay {}", shlex::try_quote(&path).unwrap_or_default())
}
