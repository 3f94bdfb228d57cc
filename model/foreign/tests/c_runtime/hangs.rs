//! A call that does not return is a divergence, or inconclusive if it may be waiting legitimately.

use std::time::Duration;

use archeck_checker::fuzz::Campaign;
use archeck_checker::{Limit, Options, Scenario, Status, check};
use archeck_foreign::{Depth, Foreign};

use crate::{
    RETAIN, assert_replays_divergence, build_variant, create_campaign, expect_divergence,
    run_campaign, sample_schedules,
};

fn override_retain(statement: &str, depth: Depth) -> Foreign {
    let overrides =
        format!("static sem_t sem; static int descriptors[2];\n#define ON_RETAIN {statement}");
    build_variant("NONE", &overrides, depth)
}

#[test]
fn a_modelled_wait_that_never_ends_is_a_divergence() {
    for (statement, expected) in [
        ("sem_wait(&sem)", "waits for ever"),
        ("for (;;) sleep(1)", "spins forever"),
        ("while (sem_timedwait(&sem, get_deadline(5000))) {}", "spins forever"),
        ("for (;;) sem_post(&sem), sem_wait(&sem)", "did not return from a call"),
    ] {
        let message = expect_divergence(&override_retain(statement, Depth::Calls), RETAIN);
        assert!(message.contains(expected), "{statement}: {message}");
    }
}

#[test]
fn an_unhooked_wait_is_inconclusive_and_named() {
    let barrier =
        "pthread_barrier_t it; pthread_barrier_init(&it, 0, 2); pthread_barrier_wait(&it)";
    let futex = "syscall(SYS_futex, descriptors, FUTEX_LOCK_PI, 0, 0)";
    for (statement, name, depth) in [
        ("pause()", "pause", Depth::Calls),
        ("pipe(descriptors), read(descriptors[0], &sem, 1)", "read", Depth::Accesses),
        ("while (!*(volatile int *)descriptors) poll(0, 0, 200)", "poll", Depth::Accesses),
        (barrier, "pthread_barrier_wait", Depth::Calls),
        ("pthread_create(&(pthread_t){0}, 0, malloc, 0)", "pthread_create", Depth::Calls),
        (futex, "a futex operation other than wait and wake", Depth::Calls),
    ] {
        let report = sample_schedules(&override_retain(statement, depth), RETAIN);
        assert_eq!((report.findings, report.limit), (vec![], Some(Limit::Unmodelled(name))));
    }
}

#[test]
fn a_thread_that_starts_at_load_makes_executions_inconclusive() {
    let overrides = "#define ON_LOAD pthread_create(&(pthread_t){0}, 0, malloc, 0)";
    let report = sample_schedules(&build_variant("NONE", overrides, Depth::Calls), RETAIN);
    assert_eq!(report.limit, Some(Limit::Unmodelled("pthread_create")));
}

#[test]
fn an_uninstrumented_spin_lock_is_inconclusive() {
    let overrides = "static volatile int is_held;
        __attribute__((no_sanitize(\"thread\"), noinline)) static void set_held(int value) {
          while (value && is_held) {}
          is_held = value;
        }
        #define ON_RETAIN set_held(1), sched_yield(), set_held(0)";
    let scenario = Scenario::parse(&format!("repeat 2 {{ thread {{ {RETAIN} }} }}")).unwrap();
    let options = Options { executions: Some(1), time: Duration::MAX, ..Options::default() };
    let report = check(&build_variant("NONE", overrides, Depth::Accesses), &scenario, &options);
    let limit = Limit::Unmodelled("a wait in uninstrumented code");
    assert_eq!((report.findings, report.limit), (vec![], Some(limit)));
}

#[test]
fn a_hang_that_outlasts_a_campaign_is_reported_and_replays() {
    let runtime = override_retain("for (;;) {}", Depth::Calls);
    // The deadline passes during the first program, which takes a whole timeout.
    let time = Some(Duration::from_millis(400));
    let summary = run_campaign(&runtime, &Campaign { time, ..create_campaign(&runtime, 100) });
    assert_eq!(summary.status(), Status::Failed);
    assert_replays_divergence(&runtime, &summary.failures[0].reproducer.text);
}

#[test]
fn a_campaign_that_is_cut_short_is_inconclusive() {
    let runtime = override_retain("pthread_create(&(pthread_t){0}, 0, malloc, 0)", Depth::Calls);
    let summary = run_campaign(&runtime, &create_campaign(&runtime, 5));
    assert_eq!((summary.totals.programs, summary.status()), (5, Status::Inconclusive));
    assert_eq!(summary.totals.limit, Some(Limit::Unmodelled("pthread_create")));
}
