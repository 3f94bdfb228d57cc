//! Generated programs as text and as code. The checker's tests run them.

use std::collections::BTreeSet;

use arbitrary::Unstructured;
use archeck_scenario::generate::{Features, Settings, generate, generate_seeded};
use archeck_scenario::tree::{Expr, Statement, StatementKind};
use archeck_scenario::{Node, Program, lower, parse};

fn programs(count: u64, features: Features) -> impl Iterator<Item = Program> {
    (0..count).map(move |seed| {
        let size = [1, 2, 6, 6, 6, 20][seed as usize % 6];
        let settings = Settings { racy: seed % 5 == 0, size, features, ..Settings::default() };
        generate_seeded(seed, &settings)
    })
}

fn from_bytes(bytes: &[u8]) -> Program {
    generate(&mut Unstructured::new(bytes), &Settings::default())
}

fn assert_well_formed(program: &Program) {
    let text = program.to_string();
    let parsed = parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(parsed == *program, "changed by printing and parsing:\n{text}");
    lower(&parsed).unwrap_or_else(|error| panic!("{error}\n{text}"));
}

#[test]
fn programs_lower_and_survive_printing_and_parsing() {
    programs(5000, Features::all()).for_each(|program| assert_well_formed(&program));
}

#[test]
fn any_bytes_give_a_program() {
    for byte in 0..=u8::MAX {
        for length in [0, 1, 9, 4096] {
            assert_well_formed(&from_bytes(&vec![byte; length]));
        }
    }
}

#[test]
fn a_feature_that_is_off_is_not_used() {
    let spellings = [
        (Features::MESSAGES, "use "),
        (Features::MANUAL_CODE, "manual func"),
        (Features::WEAK, "weak "),
        (Features::WEAK_MOVES, "move_weak"),
        (Features::WEAK_OR_NIL, "or_nil"),
        (Features::PROPERTIES, "property"),
        (Features::COPYING, "copy"),
        (Features::ASSOCIATIONS, "associat"),
        (Features::POOLS, "autoreleas"),
        (Features::POOL_TOKENS, "_pool"),
        (Features::BARE_THREADS, "bare_thread"),
        (Features::FUNCTIONS, "func"),
        (Features::CLAIMS, "claim"),
        (Features::BLOCKS, "block"),
        (Features::VALUES, "\""),
        (Features::SCALARS, "scalar"),
        (Features::COUNT_PLACES, "counts"),
        (Features::CLASS_CHANGES, "set_class"),
        (Features::RETAIN_COUNT, " count("),
        (Features::ISA_PROBES, "isa("),
        (Features::EXCEPTIONS, "throw"),
        (Features::LOCKS, " lock "),
        (Features::QUEUES, "sync "),
    ];
    let everything: String = programs(2000, Features::all()).map(|it| it.to_string()).collect();
    for (feature, spelling) in spellings {
        assert!(everything.contains(spelling), "{spelling} never appears");
        for program in programs(500, !feature) {
            assert!(!program.to_string().contains(spelling), "{feature:?} is off:\n{program}");
        }
    }
}

#[test]
fn changing_one_byte_usually_keeps_most_of_the_program() {
    let bytes: Vec<u8> =
        (0..512u32).map(|it| (it.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let original = from_bytes(&bytes).to_string();
    let mostly_kept = (0..bytes.len()).filter(|position| {
        let mut changed = bytes.clone();
        changed[*position] ^= 0x80;
        let text = from_bytes(&changed).to_string();
        original.lines().filter(|line| text.contains(line)).count() * 2 > original.lines().count()
    });
    assert!(mostly_kept.count() * 10 > bytes.len() * 8);
}

/// The keyword and the body of a statement that starts a thread or dispatches a block literal.
fn get_task(statement: &Statement) -> Option<(&'static str, &[Statement])> {
    use Expr::{Block, StackBlock};
    match &statement.kind {
        StatementKind::Thread { body, .. } => Some(("thread", body)),
        StatementKind::Async { block: Block(body) | StackBlock(body), .. } => Some(("async", body)),
        StatementKind::Sync { block: Block(body) | StackBlock(body), .. } => Some(("sync", body)),
        _ => None,
    }
}

#[test]
fn tasks_start_tasks_and_then_continue_at_every_size() {
    for (size, racy) in [1, 2, 6].into_iter().flat_map(|size| [(size, false), (size, true)]) {
        let settings = Settings { concurrent: Some(true), size, racy, ..Settings::default() };
        let mut seen = BTreeSet::new();
        for seed in 0..4000 {
            Node::Body(&generate_seeded(seed, &settings).body).walk(&mut |node| {
                let Node::Statement(statement) = node else { return };
                let Some((outer, [statements @ .., _])) = get_task(statement) else { return };
                for (index, statement) in statements.iter().enumerate() {
                    seen.extend(get_task(statement).map(|(inner, _)| (outer, inner, index == 0)));
                }
            });
        }
        for outer in ["thread", "async"] {
            for inner in ["thread", "async", "sync"] {
                for is_first in [false, true] {
                    let expected = (outer, inner, is_first);
                    assert!(seen.contains(&expected), "{settings:?} never gave {expected:?}");
                }
            }
        }
    }
}
