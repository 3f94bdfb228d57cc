//! The runtime agrees with the model on any program that proptest generates.
//!
//! The runs are seeded. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` make them different and longer.

use std::path::Path;

use arbitrary::Unstructured;
use archeck_checker::Builtin;
use archeck_checker::fuzz::Trial;
use archeck_checker::minimize::{TIME_CAP, minimize, replay_command};
use archeck_checker::report::{Style, failure};
use archeck_runtime::Defect;
use archeck_scenario::Layout;
use archeck_scenario::generate::{Settings, generate};
use proptest::prelude::*;
use proptest::test_runner::{FileFailurePersistence, RngSeed, TestError, TestRunner};

const DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../proptest-regressions");
const SEEDS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../proptest-regressions/properties.txt");

fn create_config() -> ProptestConfig {
    let defaults = ProptestConfig::default();
    let is_seeded = defaults.rng_seed != RngSeed::Random;
    ProptestConfig {
        rng_seed: if is_seeded { defaults.rng_seed } else { RngSeed::Fixed(0) },
        max_global_rejects: defaults.cases / 20,
        failure_persistence: Some(Box::new(FileFailurePersistence::Direct(SEEDS))),
        // The minimizer shrinks the tree and the schedule, which gives smaller results than bytes do.
        max_shrink_iters: 0,
        ..defaults
    }
}

/// Runs the property, and returns a failure as text, once it is saved in `directory`.
fn run_property(
    config: ProptestConfig,
    settings: Settings,
    fault: Option<Defect>,
    directory: &Path,
) -> Result<(), String> {
    let inputs = (prop::collection::vec(any::<u8>(), 8..256), any::<u64>());
    let result = TestRunner::new(config).run(&inputs, |(bytes, seed)| {
        let program = generate(&mut Unstructured::new(&bytes), &settings);
        let trial = Trial { program: program.into(), legal: !settings.racy, seed }.planted(fault);
        let result = trial.run(&Builtin);
        let Some(finding) = result.failure else {
            // A rejected case does not count, and too many of them fail the property.
            prop_assume!(result.executions > result.cut_short);
            return Ok(());
        };
        let reproducer =
            minimize(&Builtin, &trial.program, &finding, TIME_CAP).expect("it replays");
        let path = reproducer.save(directory)?;
        let report = failure(&Builtin, &reproducer, &path.to_string_lossy(), Style::default());
        Err(TestCaseError::fail(format!("{report}\nTo see it again: {}\n", replay_command(&path))))
    });
    result.map_err(|error| match error {
        TestError::Fail(reason, _) | TestError::Abort(reason) => reason.to_string(),
    })
}

fn assert_holds_on_every_layout(concurrent: bool, racy: bool) {
    let settings = Settings { concurrent: Some(concurrent), racy, ..Settings::default() };
    for layout in Layout::ALL {
        let settings = Settings { layout: Some(layout), ..settings };
        if let Err(report) = run_property(create_config(), settings, None, Path::new(DIRECTORY)) {
            panic!("{report}");
        }
    }
}

#[test]
fn a_legal_program_of_one_thread_has_no_finding() {
    assert_holds_on_every_layout(false, false);
}

#[test]
fn a_legal_program_of_several_threads_has_no_finding() {
    assert_holds_on_every_layout(true, false);
}

#[test]
fn misuse_on_one_thread_is_never_blamed_on_the_runtime() {
    assert_holds_on_every_layout(false, true);
}

#[test]
fn a_race_is_never_blamed_on_the_runtime() {
    assert_holds_on_every_layout(true, true);
}

#[test]
fn proptest_finds_and_saves_every_planted_defect() {
    let directory = tempfile::tempdir().unwrap();
    let defects = Defect::ALL.iter().filter(|defect| !defect.needs_stale_reads());
    for (index, &defect) in defects.enumerate() {
        let failure = [false, true].into_iter().find_map(|racy| {
            let config = ProptestConfig {
                cases: 20_000,
                max_global_rejects: 1000,
                failure_persistence: None,
                ..create_config()
            };
            let settings = Settings { racy, ..Settings::default() };
            run_property(config, settings, Some(defect), directory.path()).err()
        });
        let failure = failure.unwrap_or_else(|| panic!("{defect} was missed"));
        assert!(failure.contains(&format!("fault {defect}")), "{failure}");
        assert!(failure.contains(" replay "), "{failure}");
        assert_eq!(directory.path().read_dir().unwrap().count(), index + 1);
    }
}
