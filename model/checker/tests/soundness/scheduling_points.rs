//! Two checks that the search has every scheduling point that it needs.
//!
//! Plain depth-first search cannot show that, as it has the same points. The first check adds a
//! point before every instruction and access. The second relies on nothing inside the checker: it
//! adds points to the program, as locks that no other statement takes.

use std::collections::BTreeSet;

use archeck_checker::search::{Bounded, CACHE_STATES, Reduced};
use archeck_checker::{Builtin, Runner, Scenario, Schedule, Variant};
use archeck_scenario::tree::{Expr, Heap, StatementKind};
use archeck_scenario::{Node, NodeMut, Program};

use crate::templates::generate_from_templates;
use crate::{Outcomes, explore, generate_concurrent, read_settings};

/// A program with a longer reduced search is skipped, as the other searches would not end.
const MAX_REDUCED_EXECUTIONS: u64 = 60;
const MAX_EXECUTIONS: u64 = 6_000;
/// A generated program with more choices in its default schedule nearly always exceeds that limit.
const MAX_CHOICES: u32 = 14;

type Platform = (Heap, Variant);

/// Compares programs until enough were small enough. `search` returns `None` for a larger one.
fn compare_programs(
    search: impl Fn(&Program, Platform) -> Option<Outcomes>,
    compares_local_states: bool,
) {
    let (program_count, seeds) = read_settings(150);
    let (mut compared_count, mut nested_count, mut verdicts) = (0, 0, BTreeSet::new());
    for seed in seeds.clone() {
        let program = match seed % 2 {
            0 => generate_concurrent(seed, seed % 4 == 0, 1),
            _ => generate_from_templates(seed),
        };
        let heap = if seed % 5 == 0 { Heap::Reuse } else { Heap::Quarantine };
        let platform = (heap, Variant { sentinel: seed % 3 == 0, ..Variant::default() });
        let scenario = Scenario::new(&program).expect("the program lowers");
        let choices = Runner::new(&Builtin, &scenario).follow(&Schedule::default(), heap).choices;
        if seed % 2 == 0 && choices > MAX_CHOICES {
            continue;
        }
        let reduced =
            explore(&scenario, platform, || Reduced::new(CACHE_STATES), MAX_REDUCED_EXECUTIONS);
        let Some((reduced, _)) = reduced else { continue };
        let Some(expected) = search(&program, platform) else { continue };
        assert_eq!(reduced.verdicts, expected.verdicts, "seed {seed}, {platform:?}:\n{program}");
        let has_same_states = !compares_local_states || reduced == expected;
        assert!(has_same_states, "other local states for seed {seed}, {platform:?}:\n{program}");
        verdicts.extend(expected.verdicts);
        nested_count += u64::from(has_nested_task(&program));
        compared_count += 1;
        if compared_count == program_count {
            let tried_count = seed + 1 - seeds.start;
            println!("{compared_count} programs agree, of {tried_count} tried: {verdicts:?}");
            println!("{nested_count} start a thread or block from another");
            break;
        }
    }
    assert_eq!(compared_count, program_count, "too many programs were skipped");
    assert!(verdicts.len() >= 6 && !verdicts.contains("divergence"), "{verdicts:?}");
    assert!(nested_count >= program_count / 30, "{nested_count} programs nest their tasks");
}

fn has_nested_task(program: &Program) -> bool {
    let is_task = |node: Node<'_>| {
        matches!(node, Node::Statement(statement)
            if matches!(statement.kind, StatementKind::Thread { .. } | StatementKind::Async { .. }))
    };
    let mut is_nested = false;
    program.walk(|node| {
        let mut task_count = 0;
        node.walk(&mut |inner| task_count += u32::from(is_task(inner)));
        is_nested |= is_task(node) && task_count > 1;
    });
    is_nested
}

#[test]
fn a_switch_before_every_instruction_and_access_changes_no_outcome() {
    let search = |program: &Program, platform| {
        let create_search = || Bounded::new(u32::MAX, CACHE_STATES).with_optional_points();
        Some(explore(&Scenario::new(program).unwrap(), platform, create_search, MAX_EXECUTIONS)?.0)
    };
    compare_programs(search, true);
}

#[test]
fn an_uncontended_lock_before_each_statement_changes_no_verdict() {
    let search = |program: &Program, platform| {
        let (mut program, mut lock_count) = (program.clone(), 0);
        program.walk_mut(|node| {
            let NodeMut::Body(body) = node else { return };
            for statement in std::mem::take(body) {
                lock_count += 1;
                let target = Expr::Variable(format!("uncontended{lock_count}").into());
                body.extend([StatementKind::Lock { target, body: Vec::new() }.into(), statement]);
            }
        });
        let create_search = || Reduced::new(CACHE_STATES);
        Some(explore(&Scenario::new(&program).unwrap(), platform, create_search, MAX_EXECUTIONS)?.0)
    };
    compare_programs(search, false);
}
