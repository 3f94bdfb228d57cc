//! The reduced search of a compiled program reaches every outcome that policies without its
//! reductions reach, on scripts of random operations.
//!
//! `ARCHECK_PROGRAMS` sets how many scripts are compared, and `ARCHECK_FIRST` the first seed.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use archeck_base::{FindingKind, Heap, Timing};
use archeck_engine::search::{Bounded, CACHE_STATES, Reduced, Search};
use archeck_engine::{Point, Policy, Sampler, session};
use archeck_llvm::{Entry, Program, Sources, create_interpreter, link};
use archeck_objc::{
    Advice, Builtin, End, Executable, Frontend, Interpreter, Outcome, Runner, Schedule, Variant,
};
use archeck_source::testing::skip_without_clang;
use archeck_source::{CompileOptions, Compiler};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The operations in `operations.m` that conflict with each other.
const OPERATION_GROUPS: [&[u64]; 9] = [
    &[0, 1, 2, 3, 27],
    &[4, 5, 6, 27, 29],
    &[7, 10, 11, 15, 20],
    &[8, 9, 21, 22],
    &[12, 13, 14, 21],
    &[16, 23, 24, 28],
    &[17, 18, 19],
    &[25, 26, 8],
    &[5, 6, 8, 9, 12, 13],
];

#[derive(Debug)]
struct Scripts(Arc<Program>, Vec<u64>);

impl Frontend for Scripts {
    fn create_interpreter(&self) -> Rc<dyn Interpreter> {
        create_interpreter(self.0.clone(), Entry::Function("run_scripts", self.1.clone()))
    }

    fn format_failure(&self, _: FindingKind, _: &Schedule, _: Heap) -> String {
        format!("{:x?}", self.1)
    }

    fn save_failure(&self, _: &Path, _: FindingKind, _: &str) -> io::Result<PathBuf> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn describe_advice(&self, _: &Advice) -> Option<String> {
        None
    }
}

/// Samples that also switch threads where the search has no scheduling point.
struct FineSampler(Sampler);

impl Policy for FineSampler {
    fn choose(&mut self, point: &mut Point<'_>) -> Option<u16> {
        self.0.choose(point)
    }

    fn uses_optional_points(&self) -> bool {
        true
    }
}

fn describe_outcome(outcome: Outcome) -> Option<String> {
    match outcome.end {
        End::Clean => Some(String::from_utf8(outcome.output.standard).unwrap()),
        End::Found(finding) if finding.kind == FindingKind::Divergence => {
            panic!("{}", finding.message)
        }
        End::Found(finding) => Some(finding.kind.to_string()),
        End::CutShort(limit) => panic!("{limit}: {:?}", outcome.unsupported),
        End::Abandoned => None,
    }
}

/// The outcomes, and whether the search came to its end.
fn explore<S: Search + 'static>(
    runner: &Runner<'_>,
    create_search: impl Fn() -> S,
    max_executions: u32,
) -> (BTreeSet<String>, bool) {
    let (search, mut outcomes) = (Rc::new(RefCell::new(create_search())), BTreeSet::new());
    for _ in 0..max_executions {
        let generation = runner.refine_reductions();
        outcomes.extend(describe_outcome(runner.run_shared(search.clone(), Heap::Quarantine)));
        if runner.refine_reductions() != generation {
            search.replace(create_search());
        } else if !search.borrow_mut().advance() {
            return (outcomes, true);
        }
    }
    (outcomes, false)
}

fn generate_scripts(seed: u64) -> (Vec<u64>, Variant) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let operations = OPERATION_GROUPS[random.random_range(0..OPERATION_GROUPS.len())];
    let lengths = [[2, 1, 0], [1, 2, 0], [2, 2, 0], [1, 1, 1]][random.random_range(0..4)];
    let mut draw = |length| {
        (0..length).fold(0, |script, _| {
            script << 8 | (1 + operations[random.random_range(0..operations.len())])
        })
    };
    let scripts = lengths.map(&mut draw).into();
    let timing = if seed.is_multiple_of(2) { Timing::Punctual } else { Timing::EarlyTimers };
    (scripts, Variant { sentinel: seed.is_multiple_of(3), timing, ..Variant::default() })
}

#[test]
fn the_reduced_search_misses_no_outcome() {
    if skip_without_clang() {
        return;
    }
    let compiler = Compiler::new(CompileOptions::default()).unwrap();
    let units = compiler.compile_program(Path::new("tests/soundness/operations.m")).unwrap();
    let module = archeck_ir::parse(&units[0].ir).unwrap();
    let linked = link(
        &[&module],
        archeck_frameworks::get_library(),
        Sources::new(|_, name| Some((name.into(), None))),
    )
    .unwrap();
    let info = Arc::new(linked.info);

    let read = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (count, first) = (read("ARCHECK_PROGRAMS", 250), read("ARCHECK_FIRST", 0));
    let (mut compared_count, mut outcome_count) = (0, 0);
    for seed in first..first + count {
        let (scripts, variant) = generate_scripts(seed);
        let frontend = Arc::new(Scripts(linked.program.clone(), scripts.clone()));
        let executable = Executable { info: info.clone(), frontend };
        let runner = Runner::new(&Builtin, &executable);
        runner.set_variant(variant);
        session(|| {
            let (reduced, true) = explore(&runner, || Reduced::new(CACHE_STATES), 1_500) else {
                return;
            };
            let (mut others, _) =
                explore(&runner, || Bounded::new(1, 0).with_optional_points(), 200);
            let samples = (0..100)
                .map(|it| runner.run(FineSampler(Sampler::mixed(it, 100)), Heap::Quarantine));
            others.extend(samples.filter_map(describe_outcome));
            let missed: Vec<_> = others.difference(&reduced).collect();
            assert!(
                missed.is_empty(),
                "seed {seed}, scripts {scripts:x?}, {variant:?}: missed {missed:?} beside {reduced:?}"
            );
            (compared_count, outcome_count) =
                (compared_count + 1, outcome_count + reduced.len() as u64);
        });
    }
    println!("{compared_count} of {count} scripts were exhausted, with {outcome_count} outcomes");
    assert!(2 * compared_count > count && outcome_count > compared_count);
}
