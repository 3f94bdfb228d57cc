//! The safe API beside `std`, tagged values beside heap ones, and cost against population.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{self, Relaxed, Release};

use archeck_runtime::{Strong, Value};

use crate::{Subject, fastest, repeat};

fn subject<'a, R>(operation: impl Fn() -> R + 'a) -> Subject<'a> {
    Box::new(move |times| repeat(times, || drop(black_box(operation()))))
}

fn print_table(only: &str, title: &str, rows: Vec<(&str, Subject<'_>)>) {
    if title.contains(only) {
        println!("\n{title}, ns");
        let (names, subjects): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        for (name, time) in names.iter().zip(fastest(&subjects)) {
            println!("  {name:<40}{time:>7.1}");
        }
    }
}

pub fn run(only: &str) {
    compare_with_std(only);
    compare_values(only);
    if "population".contains(only) {
        println!("\nlive objects, each with a weak reference, ns");
        let (create, load) = ("alloc, 1 weak, dealloc", "weak load + release");
        println!("  {:>10}{create:>24}{load:>22}{:>18}", "", "build + tear down");
        [1_000, 100_000, 10_000_000].into_iter().for_each(measure_population);
    }
}

fn compare_with_std(only: &str) {
    let (word, strong, arc) = (AtomicU64::new(1), Strong::new(1), Arc::new(1));
    let (weak, arc_weak) = (Strong::downgrade(&strong), Arc::downgrade(&arc));
    let add = |step: u64, order: Ordering| {
        black_box(&word).fetch_update(order, Relaxed, |count| Some(count.wrapping_add(step)))
    };
    let rows = vec![
        ("bare CAS increment + decrement", subject(|| add(1, Relaxed).and(add(!0, Release)))),
        ("Strong clone + drop", subject(|| black_box(&strong).clone())),
        ("Arc clone + drop", subject(|| black_box(&arc).clone())),
        ("Strong new + drop", subject(|| Strong::new(1))),
        ("Arc new + drop", subject(|| Arc::new(1))),
        ("Weak load + drop", subject(|| weak.load())),
        ("Arc's Weak upgrade + drop", subject(|| arc_weak.upgrade())),
    ];
    print_table(only, "beside std", rows);
}

fn compare_values(only: &str) {
    // Each pair differs only in whether it fits a pointer.
    let ([small, large], [short, long]) = ([1 << 54, 1 << 56], ["abcdefg", "abcdefgq"]);
    let values = [Value::from(small), Value::from(large), Value::from(short), Value::from(long)];
    assert_eq!(values.each_ref().map(Value::is_tagged), [true, false, true, false]);
    let values = &values;
    let read = |index: usize| subject(move || black_box(&values[index]).view());
    let share = |index: usize| subject(move || black_box(&values[index]).clone());
    let rows = vec![
        ("tagged integer, make + drop", subject(|| Value::from(black_box(small)))),
        ("heap integer, make + drop", subject(|| Value::from(black_box(large)))),
        ("tagged string, make + drop", subject(|| Value::from(black_box(short)))),
        ("heap string, make + drop", subject(|| Value::from(black_box(long)))),
        ("tagged integer, read", read(0)),
        ("heap integer, read", read(1)),
        ("tagged string, read", read(2)),
        ("heap string, read", read(3)),
        ("tagged, clone + drop", share(0)),
        ("heap, clone + drop", share(1)),
    ];
    print_table(only, "tagged and heap values", rows);
}

/// The first two columns reuse a few cache lines. The last visits every object and entry.
fn measure_population(population: usize) {
    let pair = |value| {
        let strong = Strong::new(value);
        let weak = Strong::downgrade(&strong);
        (strong, weak)
    };
    let build = || (0..population).map(pair).collect::<Vec<_>>();
    let times = {
        let live = build();
        fastest(&[subject(|| pair(0)), subject(|| live[population / 2].1.load())])
    };
    let rounds = (1_000_000 / population).max(2);
    let whole = (0..rounds).map(|_| repeat(1, || drop(build()))).min().unwrap_or_default();
    let each = whole.as_secs_f64() * 1e9 / population as f64;
    println!("  {population:>10}{:>24.1}{:>22.1}{each:>18.1}", times[0], times[1]);
}
