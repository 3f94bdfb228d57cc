//! The shrinker, on predicates that need no checker.

use std::time::Instant;

use archeck_scenario::generate::{Settings, generate_seeded};
use archeck_scenario::shrink::shrink;
use archeck_scenario::tree::{Qualifier, StatementKind};
use archeck_scenario::{Node, Program, lower, parse};

fn contains(program: &Program, test: impl Fn(&StatementKind) -> bool) -> bool {
    let mut found = false;
    program.walk(|node| found |= matches!(node, Node::Statement(it) if test(&it.kind)));
    found && lower(program).is_ok()
}

fn declares_weak(program: &Program) -> bool {
    contains(program, |it| matches!(it, StatementKind::Declare { qualifier: Qualifier::Weak, .. }))
}

#[test]
fn everything_that_the_test_does_not_need_is_removed() {
    let programs = (0..100).map(|seed| generate_seeded(seed, &Settings::default()));
    let programs: Vec<_> = programs.filter(declares_weak).collect();
    assert!(programs.len() >= 10);
    for program in programs {
        let shrunk = shrink(program, None, declares_weak);
        assert!(shrunk.minimal);
        assert_eq!(shrunk.program.body, parse("weak w").unwrap().body);
        assert!(shrunk.program.classes.is_empty() && shrunk.program.functions.is_empty());
    }
}

#[test]
fn a_loop_shrinks_to_its_minimum_count_and_unnumbered_names_stay() {
    let program = parse("manual socket = new Object\nrepeat 100000 { retain socket }").unwrap();
    let mut tests = 0;
    let shrunk = shrink(program, None, |program| {
        tests += 1;
        program.to_string().contains("retain socket")
            && contains(program, |it| matches!(it, StatementKind::Repeat { times: 257.., .. }))
    });
    assert_eq!(shrunk.program, parse("strong socket\nrepeat 257 { retain socket }").unwrap());
    assert!(tests < 500, "{tests} tests");
}

#[test]
fn one_needed_statement_is_found_in_a_logarithmic_number_of_tests() {
    let padding = "use new Object\n".repeat(5000);
    let mut tests = 0;
    let shrunk = shrink(parse(&format!("{padding}weak w\n{padding}")).unwrap(), None, |program| {
        tests += 1;
        declares_weak(program)
    });
    assert_eq!(shrunk.program.statements(), 1);
    assert!(tests < 60, "{tests} tests");
}

#[test]
fn a_past_deadline_returns_the_program_as_not_minimal() {
    let program = parse("weak w\nuse w").unwrap();
    let shrunk = shrink(program.clone(), Some(Instant::now()), declares_weak);
    assert_eq!((shrunk.program, shrunk.minimal), (program, false));
}
