//! The reduced search against plain depth-first search, with the same scheduling points.

use std::collections::BTreeSet;

use archeck_checker::search::{Bounded, CACHE_STATES, Reduced};
use archeck_checker::{Builtin, Runner, Sampler, Scenario, Schedule, Variant, session};
use archeck_runtime::Defect;
use archeck_scenario::Program;
use archeck_scenario::tree::Heap;

use crate::{Outcomes, Verdicts, explore, generate_concurrent, read_settings};

/// A program with more schedules than this is skipped.
const MAX_SCHEDULES: u64 = 2_000;
/// A program with more choices in its default schedule nearly always exceeds `MAX_SCHEDULES`.
const MAX_CHOICES: u32 = 14;

/// Compares the searches, and returns the verdicts if the program has schedules to choose from.
fn compare_searches(program: &Program, heap: Heap, max_schedules: u64) -> Option<Verdicts> {
    let scenario = Scenario::new(program).expect("the program lowers");
    let platform = (heap, Variant::default());
    let (expected, schedules) = explore(&scenario, platform, Bounded::unreduced, max_schedules)?;
    let assert_agrees = |name, actual: Option<(Outcomes, u64)>| {
        let (actual, _) = actual.expect("a reduced search is no longer than the full one");
        assert_eq!(actual.verdicts, expected.verdicts, "{name} under {heap}:\n{program}");
        assert!(actual == expected, "{name} under {heap} reached other local states:\n{program}");
    };
    // A cache that is full at once, one that fills during the search, and one that never fills.
    for capacity in [0, 40, CACHE_STATES] {
        let reduced = explore(&scenario, platform, || Reduced::new(capacity), 2 * max_schedules);
        assert_agrees(format!("reduced with cache capacity {capacity}"), reduced);
    }
    let create_search = || Bounded::new(u32::MAX, CACHE_STATES);
    let cached = explore(&scenario, platform, create_search, 2 * max_schedules);
    assert_agrees("the cache alone".into(), cached);
    (schedules > 2).then_some(expected.verdicts)
}

/// Compares generated programs until enough had several schedules, and returns their verdicts.
fn compare_generated(racy: bool, mut prepare: impl FnMut(&mut Program)) -> Verdicts {
    let (program_count, seeds) = read_settings(60);
    let (mut compared_count, mut verdicts) = (0, BTreeSet::new());
    for seed in seeds.clone() {
        let mut program = generate_concurrent(seed, racy, 1 + seed as u32 % 2);
        // Reuse is for programs that are clean in quarantine.
        let heap = if !racy && seed % 3 == 0 { Heap::Reuse } else { Heap::Quarantine };
        let scenario = Scenario::new(&program).expect("the program lowers");
        let choices = Runner::new(&Builtin, &scenario).follow(&Schedule::default(), heap).choices;
        if choices > MAX_CHOICES {
            continue;
        }
        prepare(&mut program);
        if let Some(actual) = compare_searches(&program, heap, MAX_SCHEDULES) {
            verdicts.extend(actual);
            compared_count += 1;
        }
        if compared_count == program_count {
            let tried_count = seed + 1 - seeds.start;
            println!("{compared_count} programs agree, of {tried_count} tried: {verdicts:?}");
            break;
        }
    }
    assert_eq!(compared_count, program_count, "too many programs were skipped");
    verdicts
}

#[test]
fn reductions_lose_nothing_in_legal_programs() {
    assert_eq!(compare_generated(false, |_| {}), ["clean"].into());
}

#[test]
fn reductions_lose_nothing_in_racy_programs() {
    let verdicts = compare_generated(true, |_| {});
    assert!(verdicts.len() > 2 && !verdicts.contains("divergence"), "{verdicts:?}");
}

#[test]
fn reductions_lose_nothing_with_each_planted_defect() {
    // Each program gets the least recently used defect, of those that it triggers.
    let (mut queue, mut triggered) = (Defect::ALL.to_vec(), BTreeSet::new());
    let verdicts = compare_generated(false, |program| {
        let mut is_triggered = |defect: &Defect| {
            program.directives.fault = Some(defect.name().into());
            let runner = Runner::new(&Builtin, &Scenario::new(program).unwrap()).memoizing(false);
            (0..4).any(|seed| {
                runner.run(Sampler::mixed(seed, MAX_CHOICES), Heap::Quarantine).finding().is_some()
            })
        };
        let triggered_index = session(|| queue.iter().position(&mut is_triggered));
        let defect = queue.remove(triggered_index.unwrap_or(0));
        queue.push(defect);
        triggered.extend(triggered_index.and(Some(defect)));
        program.directives.fault = Some(defect.name().into());
    });
    println!("{} of {} defects were triggered by some program", triggered.len(), queue.len());
    assert!(verdicts.contains("divergence"));
}

#[test]
fn reductions_lose_nothing_where_threads_are_symmetric_or_block() {
    let programs = [
        (
            "layout tiny\nfault spill-drops-one\nglobal manual o = new Object\nrepeat 3 { retain o }
             thread { weak w = o; release o }\nretain o\njoin\nrepeat 4 { release o }",
            "clean",
        ),
        (
            "layout tiny\nfault cell-not-forwarded\nclass A counts header { }
             { byref strong o = new A; unsafe u = stack_block { unsafe v = stack_block { } }
               strong b = block { strong c = block { } }
               thread { strong d = block { use o } }
               call u; b = nil }",
            "divergence",
        ),
        ("global manual o = new Object\nrepeat 2 { thread { release o } }", "over-release"),
        (
            "global scalar n = 0\nrepeat 3 { thread { n = n + 1 } }\njoin\nassert n != 1",
            "assertion",
        ),
        ("global strong g\nrepeat 2 { thread { lock a { g = new Object } } }", "clean"),
        (
            "global strong g\nrepeat 2 { thread { strong o = new Object; if g == nil { lock a { g = o } } } }",
            "clean",
        ),
        (
            "thread { lock a { lock b { } } }\nthread { lock b { lock a { } } }\nthread { lock a { } }",
            "deadlock",
        ),
        (
            "global scalar n = 0\nasync one block { sync two block { n = 1 } }\nasync two block { sync one block { } }",
            "deadlock",
        ),
        (
            "global scalar n = 0\nthread { async main block { n = 1 } }\nthread { assert n == 0 }",
            "assertion",
        ),
    ];
    for (source, verdict) in programs {
        let program = archeck_scenario::parse(source).unwrap();
        let verdicts = compare_searches(&program, Heap::Quarantine, 100_000).expect(source);
        assert!(verdicts.contains(verdict), "{source}: {verdicts:?}");
    }
}
