//! Times each stage from text to verdict on small and large inputs, to show that each is linear.

use std::hint::black_box;
use std::time::Instant;

use archeck_checker::{Builtin, End, Runner, Scenario, Schedule};
use archeck_scenario::generate::{Settings, generate_seeded};
use archeck_scenario::tree::Heap;
use archeck_scenario::{Program, parse, shrink::shrink};

/// Each size is given about this many operations in all.
const OPERATIONS: u32 = 60_000;

fn measure<T, R>(inputs: impl IntoIterator<Item = T>, stage: impl FnMut(T) -> R) -> (Vec<R>, f64) {
    let start = Instant::now();
    let outputs = inputs.into_iter().map(stage).collect();
    (black_box(outputs), start.elapsed().as_secs_f64())
}

fn run(scenario: &Scenario) -> u64 {
    let runner = Runner::new(&Builtin, scenario).memoizing(false);
    let outcome = runner.follow(&Schedule::default(), Heap::Quarantine);
    assert_eq!(outcome.end, End::Clean);
    outcome.steps
}

fn main() {
    println!("Microseconds a statement:\n");
    println!("| Statements | Generate | Print | Parse | Lower | Run and judge | Shrink |");
    println!("|--:|--:|--:|--:|--:|--:|--:|");
    for size in [6, 200, 20_000] {
        let settings = Settings { concurrent: Some(false), size, ..Settings::default() };
        let (programs, generate) =
            measure(0..u64::from(OPERATIONS / size), |seed| generate_seeded(seed, &settings));
        let (texts, print) = measure(&programs, Program::to_string);
        let (_, parse) = measure(&texts, |text| parse(text).unwrap());
        let (scenarios, lower) = measure(&programs, |program| Scenario::new(program).unwrap());
        let (_, run) = archeck_checker::session(|| measure(&scenarios, run));
        // The shrinker must keep one statement of the many, and every candidate is lowered.
        let predicate = |program: &Program| {
            Scenario::new(program).is_ok() && program.to_string().contains("= new")
        };
        let (_, shrink) = measure(programs.clone(), |program| shrink(program, None, predicate));
        let statements: usize = programs.iter().map(Program::statements).sum();
        let cells = [generate, print, parse, lower, run, shrink]
            .map(|time| format!("{:.2}", time * 1e6 / statements as f64));
        println!("| {} | {} |", statements / programs.len(), cells.join(" | "));
    }

    println!("\n| Scenario | Instructions | Seconds |\n|---|--:|--:|");
    let operations = |count: u32| {
        format!(
            "class P {{ property n: strong }}; strong p = new P
             repeat {} {{ strong o = new Object; weak w = o; p.n = o; pool {{ use p.n }} }}",
            count / 4
        )
    };
    let chain = |links: u32| {
        format!(
            "class Node {{ property next: strong nonatomic }}; strong head
             repeat {links} {{ strong node = new Node; node.next = head; head = node }}"
        )
    };
    for (name, source) in [
        ("100,000 operations", operations(100_000)),
        ("1,000,000 operations", operations(1_000_000)),
        ("A dealloc chain of 10,000", chain(10_000)),
        ("A dealloc chain of 100,000", chain(100_000)),
    ] {
        let (steps, time) = measure([source], |source| run(&Scenario::parse(&source).unwrap()));
        println!("| {name} | {} | {time:.2} |", steps[0]);
    }
}
