//! shuttle makes the choices: through the checker's policies, or with a scheduler of its own.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use archeck_checker::language::generate::{Settings, generate_seeded};
use archeck_checker::language::tree::Heap;
use archeck_checker::shuttle::scheduler::{
    DfsScheduler, PctScheduler, RandomScheduler, Schedule, Scheduler, Task, TaskId,
};
use archeck_checker::{
    Builtin, End, Options, Point, Policy, Report, Runner, Sampler, Scenario, check_with_shuttle,
};

const RACE: &str = "global strong o = new Object; repeat 2 { thread { o = nil } }";
const NO_RACE: &str = "strong o = new Object; repeat 2 { thread { use o } }";

/// Logs the choices of a sampler.
struct LoggingPolicy(Sampler, Vec<Option<u16>>);

impl Policy for LoggingPolicy {
    fn choose(&mut self, point: &mut Point<'_>) -> Option<u16> {
        self.1.push(self.0.choose(point));
        *self.1.last().unwrap()
    }
}

#[test]
fn the_direct_path_produces_the_schedules_that_shuttle_does() {
    let settings = Settings { concurrent: Some(true), racy: true, ..Settings::default() };
    let mut choice_count = 0;
    for seed in 0..150 {
        let program = generate_seeded(seed, &settings);
        let [direct, scheduled] = [false, true].map(|is_on| {
            let runner =
                Runner::new(&Builtin, &Scenario::new(&program).unwrap()).yielding_to_shuttle(is_on);
            let policy = Rc::new(RefCell::new(LoggingPolicy(Sampler::mixed(seed, 40), Vec::new())));
            let outcome = runner.run_shared(policy.clone(), Heap::Quarantine);
            let choices = policy.borrow().1.clone();
            (choices, outcome.end, outcome.steps, outcome.races)
        });
        assert_eq!(direct, scheduled, "{program}");
        assert!(matches!(direct.1, End::Clean | End::Found(_)), "{:?}\n{program}", direct.1);
        choice_count += direct.0.len();
    }
    assert!(choice_count > 1000, "only {choice_count} choices were compared");
}

fn check_source<S: Scheduler + 'static>(source: &str, create_scheduler: impl Fn() -> S) -> Report {
    let scenario = Scenario::parse(source).unwrap();
    check_with_shuttle(&Builtin, &scenario, &Options::default(), create_scheduler)
}

fn assert_finds_only_the_race<S: Scheduler + 'static>(create_scheduler: impl Fn() -> S) {
    let finding = &check_source(RACE, &create_scheduler).findings[0];
    let replay = Runner::new(&Builtin, &Scenario::parse(RACE).unwrap())
        .replay(&finding.schedule, finding.heap);
    assert_eq!(replay.outcome.finding().map(|it| it.kind.name()), Some("over-release"));

    let report = check_source(NO_RACE, &create_scheduler);
    assert_eq!((report.findings, report.limit, report.exhaustive), (vec![], None, false));
    assert!(report.executions > 1);
}

#[test]
fn shuttles_random_scheduler_finds_a_race() {
    assert_finds_only_the_race(|| RandomScheduler::new_from_seed(1, 200));
}

#[test]
fn shuttles_pct_scheduler_finds_a_race() {
    assert_finds_only_the_race(|| PctScheduler::new_from_seed(1, 3, 200));
}

#[test]
fn shuttles_dfs_scheduler_finds_a_race() {
    assert_finds_only_the_race(|| DfsScheduler::new(Some(2000), false));
}

#[test]
fn a_scheduler_that_never_preempts_misses_the_race() {
    struct RunToCompletion(bool, Rc<Cell<u32>>);
    impl Scheduler for RunToCompletion {
        fn new_execution(&mut self) -> Option<Schedule> {
            (!std::mem::replace(&mut self.0, true)).then(|| Schedule::new(0))
        }

        fn next_task(
            &mut self,
            tasks: &[&Task],
            current: Option<TaskId>,
            _: bool,
        ) -> Option<TaskId> {
            self.1.set(self.1.get() + 1);
            current.filter(|&id| tasks.iter().any(|it| it.id() == id)).or(Some(tasks[0].id()))
        }

        fn next_u64(&mut self) -> u64 {
            0
        }
    }
    let call_count = Rc::new(Cell::new(0));
    let report = check_source(RACE, || RunToCompletion(false, call_count.clone()));
    assert_eq!((report.findings, report.limit), (vec![], None));
    assert!(report.executions > 0 && call_count.get() > 0);
}
