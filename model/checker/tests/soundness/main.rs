//! The search against simpler ones with fewer reductions, on small generated programs.
//!
//! `ARCHECK_PROGRAMS` sets how many programs each test compares, and `ARCHECK_FIRST` the first seed.

mod reductions;
mod scheduling_points;
mod templates;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use archeck_checker::search::Search;
use archeck_checker::{Builtin, End, Runner, Scenario, Variant, session};
use archeck_scenario::Program;
use archeck_scenario::generate::{Settings, generate_seeded};
use archeck_scenario::tree::Heap;

type Verdicts = BTreeSet<&'static str>;

/// Every way that executions ended, and every local state that a thread was in.
#[derive(Debug, Default, PartialEq)]
struct Outcomes {
    verdicts: Verdicts,
    local_states: BTreeSet<u64>,
}

/// The number of programs to compare, and the seeds that must be enough to generate them.
fn read_settings(default_count: u64) -> (u64, Range<u64>) {
    let read = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (count, first) = (read("ARCHECK_PROGRAMS", default_count), read("ARCHECK_FIRST", 0));
    (count, first..first + 100 * count)
}

fn generate_concurrent(seed: u64, racy: bool, size: u32) -> Program {
    generate_seeded(seed, &Settings { concurrent: Some(true), racy, size, ..Settings::default() })
}

/// Returns `None` if the search needs more than `max_executions`, or one is inconclusive.
fn explore<S: Search + 'static>(
    scenario: &Scenario,
    (heap, variant): (Heap, Variant),
    create_search: impl Fn() -> S,
    max_executions: u64,
) -> Option<(Outcomes, u64)> {
    let runner = Runner::new(&Builtin, scenario);
    runner.set_variant(variant);
    let search = Rc::new(RefCell::new(create_search()));
    let mut outcomes = Outcomes::default();
    runner.take_local_states();
    session(|| {
        for executions in 1..=max_executions {
            let generation = runner.refine_reductions();
            match runner.run_shared(search.clone(), heap).end {
                End::Clean => _ = outcomes.verdicts.insert("clean"),
                End::Found(finding) => _ = outcomes.verdicts.insert(finding.kind.name()),
                End::CutShort(_) => return None,
                End::Abandoned => {}
            }
            if runner.refine_reductions() != generation {
                search.replace(create_search());
            } else if !search.borrow_mut().advance() {
                outcomes.local_states.extend(runner.take_local_states());
                return Some((outcomes, executions));
            }
        }
        None
    })
}
