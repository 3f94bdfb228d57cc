//! The runtime in `runtime.c` passes, and each of its defects is found at a depth that observes it.
#![cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]

mod hangs;
mod memory;
mod synchronization;

use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use archeck_checker::fuzz::{Campaign, Summary};
use archeck_checker::testing::assert_conforms;
use archeck_checker::{Builtin, Limit, Options, Report, Runner, Scenario, Status, Target, check};
use archeck_foreign::{Depth, Error, Foreign};
use archeck_scenario::FindingKind;
use archeck_scenario::generate::Features;

const DEPTHS: [Depth; 2] = [Depth::Calls, Depth::Accesses];

const RETAIN: &str = "manual a = new Object; retain a; release a; release a";

/// Declarations for the C code in tests.
const PRELUDE: &str = "#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <threads.h>
#include <time.h>
void __tsan_acquire(void *), __tsan_release(void *);
void __tsan_mutex_pre_lock(void *, unsigned), __tsan_mutex_post_lock(void *, unsigned, int);
void __tsan_mutex_pre_unlock(void *, unsigned), __tsan_mutex_post_unlock(void *, unsigned);
static struct timespec *get_deadline(long milliseconds) {
  static _Thread_local struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  time.tv_nsec += milliseconds * 1000000;
  time.tv_sec += time.tv_nsec / 1000000000, time.tv_nsec %= 1000000000;
  return &time;
}";

/// Compiles and loads the runtime, with the C code in `overrides` before it.
fn compile_and_load(
    compiler: &str,
    defect: &str,
    overrides: &str,
    depth: Depth,
) -> Result<Foreign, Error> {
    let directory = tempfile::tempdir()?;
    let run_compiler = |arguments: &[&str]| {
        let status = Command::new(compiler).args(arguments).current_dir(&directory).status();
        assert!(status.expect("the C compiler is installed").success());
    };
    let runtime = include_str!("../runtime.c");
    let source = format!("{PRELUDE}\n#define DEFECT {defect}\n{overrides}\n{runtime}");
    std::fs::write(directory.path().join("runtime.c"), source)?;
    let sanitize = if depth == Depth::Accesses { "-fsanitize=thread" } else { "-fno-sanitize=all" };
    run_compiler(&["-c", "-w", "-O1", "-fPIC", sanitize, "runtime.c"]);
    run_compiler(&["-shared", "runtime.o", "-o", "runtime.so"]);
    load_path(directory.path().join("runtime.so"))
}

fn load_path(path: impl AsRef<Path>) -> Result<Foreign, Error> {
    // SAFETY: the tests' only library is `runtime.c`, which loads and registers classes soundly.
    unsafe { Foreign::load(path.as_ref()) }
}

/// `$CC`, or else `cc`.
fn get_compiler() -> String {
    std::env::var("CC").unwrap_or("cc".into())
}

fn try_build(defect: &str, depth: Depth) -> Result<Foreign, Error> {
    compile_and_load(&get_compiler(), defect, "", depth)
}

fn build_variant(defect: &str, overrides: &str, depth: Depth) -> Foreign {
    let runtime =
        compile_and_load(&get_compiler(), defect, overrides, depth).expect("the runtime loads");
    assert_eq!(runtime.depth(), depth);
    runtime
}

fn build_runtime(defect: &str, depth: Depth) -> Foreign {
    build_variant(defect, "", depth)
}

fn create_campaign(runtime: &Foreign, programs: u64) -> Campaign {
    let campaign = Campaign { programs: Some(programs), ..Campaign::default() };
    Campaign { settings: runtime.restrict(campaign.settings), ..campaign }
}

fn run_campaign(runtime: &Foreign, campaign: &Campaign) -> Summary {
    campaign.run(runtime, &AtomicBool::new(false), &mut |_| {})
}

fn sample_schedules(runtime: &Foreign, source: &str) -> Report {
    sample_up_to(100, runtime, source)
}

fn sample_up_to(execution_count: u64, runtime: &Foreign, source: &str) -> Report {
    let options =
        Options { executions: Some(execution_count), time: Duration::MAX, ..Options::default() };
    check(runtime, &Scenario::parse(source).unwrap(), &options)
}

/// The message of the divergence that a scenario shows.
#[track_caller]
fn expect_divergence(runtime: &Foreign, source: &str) -> String {
    let finding = sample_up_to(5000, runtime, source).findings.pop().expect("there is a finding");
    assert_eq!(finding.kind, FindingKind::Divergence, "{}", finding.message);
    finding.message
}

#[track_caller]
fn assert_diverges(runtime: &Foreign, source: &str, substring: &str) {
    let message = expect_divergence(runtime, source);
    assert!(message.contains(substring), "{substring:?} is not in {message:?}");
}

/// Every sampled execution of `source` runs to its end with no finding.
#[track_caller]
fn assert_clean(runtime: &Foreign, source: &str, label: &str) -> Report {
    let report = sample_schedules(runtime, source);
    let message = report.findings.first().map(|it| &it.message);
    assert_eq!((message, report.limit), (None, None), "{label}");
    assert_eq!(report.status(None, &Options::default()), Status::Passed, "{label}");
    report
}

/// Generated programs find the defect, and the saved file replays on a library loaded again.
#[track_caller]
fn assert_fuzzing_finds(defect: &str, depth: Depth) {
    let runtime = build_runtime(defect, depth);
    let campaign =
        Campaign { minimize_time: Duration::from_millis(200), ..create_campaign(&runtime, 20_000) };
    let failure = run_campaign(&runtime, &campaign).failures.pop().expect("a program fails");
    assert_replays_divergence(&build_runtime(defect, depth), &failure.reproducer.text);
}

#[track_caller]
fn assert_replays_divergence(runtime: &Foreign, saved_text: &str) {
    let saved = Scenario::parse(saved_text).unwrap();
    let schedule = saved.schedule.as_ref().unwrap();
    let outcome = Runner::new(runtime, &saved).follow(schedule, saved.heap.unwrap());
    assert_eq!(outcome.finding().map(|it| it.kind), Some(FindingKind::Divergence));
}

macro_rules! fuzzing_finds {
    ($($test:ident: $defect:ident at $depths:expr;)*) => {$(
        #[test]
        fn $test() {
            $depths.into_iter().for_each(|depth| assert_fuzzing_finds(stringify!($defect), depth));
        }
    )*};
}

fuzzing_finds! {
    fuzzing_finds_weak_slots_that_dangle: WEAK_SLOTS_DANGLE at DEPTHS;
    fuzzing_finds_a_weak_load_that_resurrects: WEAK_LOAD_RESURRECTS at DEPTHS;
    fuzzing_finds_a_write_to_a_destroyed_weak_slot: DESTROYED_SLOT_STAYS_REGISTERED at DEPTHS;
    fuzzing_finds_a_drain_that_stops_early: DRAIN_MISSES_NEW_ENTRIES at DEPTHS;
    fuzzing_finds_a_getter_that_retains_late: GETTER_RETAINS_AFTER_UNLOCK at DEPTHS;
    fuzzing_finds_a_release_under_a_mutex: SETTER_RELEASES_UNDER_LOCK at DEPTHS;
    fuzzing_finds_a_release_under_a_futex: ASSOCIATION_RELEASED_UNDER_LOCK at DEPTHS;
    fuzzing_finds_a_double_free: DISPOSE_FREES_TWICE at DEPTHS;
    fuzzing_finds_a_retain_in_two_steps: RETAIN_IS_LOAD_AND_STORE at [Depth::Accesses];
    fuzzing_finds_a_release_that_is_not_atomic: RELEASE_IS_NOT_ATOMIC at [Depth::Accesses];
    fuzzing_finds_a_relaxed_release: RELEASE_IS_RELAXED at [Depth::Accesses];
    fuzzing_finds_a_missing_acquire: DEALLOC_SKIPS_ACQUIRE at [Depth::Accesses];
    fuzzing_finds_a_read_of_a_freed_object: RELEASE_READS_AFTER_DEALLOC at [Depth::Accesses];
    fuzzing_finds_a_lost_wake_up: UNLOCK_SKIPS_WAKE at [Depth::Accesses];
}

#[test]
fn a_correct_runtime_passes_at_both_depths() {
    for runtime in DEPTHS.map(|depth| build_runtime("NONE", depth)) {
        let jobs = NonZeroUsize::new(2).unwrap();
        assert_conforms(&runtime, &Campaign { jobs, ..create_campaign(&runtime, 500) });
    }
}

#[test]
fn a_race_inside_a_call_shows_only_in_an_instrumented_build() {
    let source = "strong a = new Object\nrepeat 2 { thread { retain a\nrelease a } }";
    let [calls, accesses] = DEPTHS.map(|depth| build_runtime("RETAIN_IS_LOAD_AND_STORE", depth));
    assert_clean(&calls, source, "plain build");
    assert_eq!(sample_schedules(&accesses, source).findings[0].kind, FindingKind::Divergence);
}

#[test]
fn a_crash_an_abort_and_a_hang_are_findings() {
    let source = "strong a = new Object\nweak w = a\nweak v = w";
    for depth in DEPTHS {
        let message = |defect| expect_divergence(&build_runtime(defect, depth), source);
        assert_eq!(message("WEAK_COPY_CRASHES"), "the runtime crashed (segmentation fault)");
        assert_eq!(message("WEAK_COPY_ABORTS"), "the runtime aborted with output \"cannot copy\"");
        assert_eq!(message("WEAK_COPY_LOOPS"), "the runtime did not return from a call");
    }
}

#[test]
fn a_bad_access_names_the_object_and_the_function() {
    let runtime = build_runtime("RELEASE_READS_AFTER_DEALLOC", Depth::Accesses);
    let message = expect_divergence(&runtime, "use new Object");
    assert!(message.starts_with("the runtime accessed Object#1 after it was freed"), "{message}");
    assert!(message.ends_with("in objc_release"), "{message}");
}

#[test]
fn a_program_error_is_not_a_divergence() {
    for runtime in DEPTHS.map(|depth| build_runtime("NONE", depth)) {
        let report = sample_schedules(&runtime, "manual a = new Object\nrelease a\nrelease a");
        assert_eq!(report.findings[0].kind, FindingKind::OverRelease);
    }
}

#[test]
fn only_a_program_with_one_schedule_is_exhausted() {
    let runtime = build_runtime("NONE", Depth::Accesses);
    let is_exhausted = |source| assert_clean(&runtime, source, source).exhaustive;
    assert!(is_exhausted("strong a = new Object\nweak w = a"));
    assert!(!is_exhausted("strong a = new Object\nthread { use a }\nuse a"));
}

#[test]
fn a_missing_symbol_disables_the_features_that_need_it() {
    let runtime = build_runtime("NONE", Depth::Calls);
    let gap = runtime.gaps().into_iter().find(|gap| gap.lacks == "objc_moveWeak").unwrap();
    assert_eq!(gap.features, Features::WEAK_MOVES);
    let report = sample_schedules(&runtime, "weak w\nweak v = move_weak(w)");
    assert_eq!(report.limit, Some(Limit::Unsupported("objc_moveWeak")));
}

#[test]
fn only_a_leak_at_thread_exit_disables_bare_threads() {
    let has_gap = |it: &Foreign| it.gaps().iter().any(|gap| gap.features == Features::BARE_THREADS);
    assert!(has_gap(&build_variant("NONE", "#define ON_THREAD_EXIT return", Depth::Calls)));
    assert!(!has_gap(&build_variant("NONE", "#define ON_THREAD_EXIT abort()", Depth::Calls)));
    assert!(!has_gap(&build_runtime("NONE", Depth::Calls)));
}

#[test]
fn a_weak_swap_fails_spuriously_unless_the_coverage_excludes_it() {
    let source = "strong a = new Object\nthread { retain a; release a }\nretain a; release a";
    let has_disclaimer =
        |it: &Foreign| it.describe_coverage().join(" ").contains("none fails spuriously");
    for (compiler, strength) in [("gcc", "weak"), ("gcc", "strong"), ("clang", "weak")] {
        let overrides = format!(
            "static atomic_int zero;
            #define ON_RETAIN \
                if (!atomic_compare_exchange_{strength}(&zero, &(int){{0}}, 0)) abort()"
        );
        let runtime = compile_and_load(compiler, "NONE", &overrides, Depth::Accesses).unwrap();
        if (compiler, strength) == ("gcc", "weak") {
            assert_diverges(&runtime, source, "the runtime aborted");
        } else {
            assert_clean(&runtime, source, compiler);
        }
        assert_eq!(has_disclaimer(&runtime), compiler == "clang");
    }
}

#[test]
fn a_library_that_cannot_be_loaded_is_an_error() {
    let error = |result: Result<Foreign, Error>| result.err().expect("loading fails");
    assert!(matches!(error(try_build("CONSTRUCTOR_ABORTS", Depth::Calls)), Error::Setup(_)));
    assert!(matches!(error(load_path("Cargo.toml")), Error::Format));
    assert!(matches!(error(load_path("src")), Error::Format));
    assert!(matches!(error(load_path("no such file")), Error::Io(_)));
}

#[test]
fn the_files_that_fail_on_other_runtimes_are_clean_on_the_built_in_one() {
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/found-bugs");
    let paths: Vec<_> =
        std::fs::read_dir(directory).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let scenario = Scenario::parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let report =
            check(&Builtin, &scenario, &Options { time: Duration::MAX, ..Options::default() });
        assert!(report.findings.is_empty() && report.exhaustive, "{}", path.display());
    }
}
