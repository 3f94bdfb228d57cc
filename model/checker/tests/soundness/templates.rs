//! Small racy programs in which the order of any two statements may decide the verdict.
//!
//! The fuzzer's generator tests the runtime. These test the scheduler: they nest threads and
//! blocks, observe each other through assertions, and fail in several ways.

use archeck_scenario::{Program, parse};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// Each entry has a declaration, and statements that conflict through it.
const TEMPLATES: &[(&str, &[&str])] = &[
    ("global scalar n", &["n = 1", "n = n + 1", "assert n == 0", "if n == 1 { throw }"]),
    ("global manual m = new Object", &["release m", "use m", "retain m", "assert live(m)"]),
    ("global strong s = new Object", &["s = nil", "use s", "s = number(1)", "lock s { }"]),
    (
        "global strong a = mutable_array()",
        &["append a, number(1)", "use item(a, 0)", "use copy(a)"],
    ),
    ("", &["use new Object", "assert depth == 0", "assert depth == 1", "assert peak <= 1"]),
    ("", &["use wild()", "{ manual t = new Object; release t; release t }", "call nil"]),
    ("", &["lock x { lock y { } }", "lock y { lock x { } }", "sync one block { }"]),
    ("class Dying { dealloc { release self } }", &["use new Dying", "assert on_main"]),
    (
        "global scalar f; class Flag { dealloc { f = 1 } }",
        &["use new Flag", "assert f == 0", "if f == 1 { call nil }", "{ f = 1; use wild() }"],
    ),
    ("global weak w", &["w = new Object", "use w", "assert w == nil"]),
    (
        "global unsafe u = nil",
        &["{ strong t = new Object; u = t }", "{ strong t = new Object; assert t != u }"],
    ),
];

const TASKS: &[&str] = &[
    "thread",
    "thread",
    "bare_thread",
    "async global block",
    "async one block",
    "async main block",
];

pub fn generate_from_templates(seed: u64) -> Program {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let templates: Vec<_> = TEMPLATES.sample(&mut random, 2).collect();
    let statements: Vec<_> = templates.iter().flat_map(|(_, statements)| *statements).collect();
    let mut task_count = random.random_range(1..=2);
    let body = generate_body(&mut random, &statements, &mut task_count);
    parse(&format!("{}\n{}\n{body}", templates[0].0, templates[1].0)).expect("the templates parse")
}

/// One or two statements, and all of `task_count` threads or blocks at some depth among them.
fn generate_body(random: &mut impl RngExt, statements: &[&&str], task_count: &mut u32) -> String {
    let count = random.random_range(1..=2);
    let mut body: Vec<_> =
        (0..count).map(|_| statements.choose(random).unwrap().to_string()).collect();
    while *task_count > 0 {
        let mut nested_count = random.random_range(0..*task_count);
        *task_count -= 1 + nested_count;
        let inner = generate_body(random, statements, &mut nested_count);
        let task = format!("{} {{ {inner} }}", TASKS.choose(random).unwrap());
        body.insert(random.random_range(0..body.len()), task);
    }
    body.join("; ")
}
