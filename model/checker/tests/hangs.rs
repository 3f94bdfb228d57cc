//! A runtime that never returns is a finding, and one that is only slow is not.
#![cfg(target_os = "linux")]

use std::cell::Cell;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use archeck_checker::fuzz::Campaign;
use archeck_checker::language::code::ClassId;
use archeck_checker::language::generate::{Features, Settings};
use archeck_checker::language::tree::Heap;
use archeck_checker::language::{FindingKind, parse};
use archeck_checker::minimize::minimize;
use archeck_checker::reference::Profile;
use archeck_checker::runtime::Layout;
use archeck_checker::{
    Breach, Detail, End, Finding, Host, LockId, Options, Placed, Point, Policy, Runner, Scenario,
    Schedule, Subject, Target, check,
};
use cpu_time::ThreadTime;

const TIMEOUT: Duration = Duration::from_millis(50);
const LOCK: LockId = LockId::Subject(0);
const RETAINS: &str = "manual o = new Object\nretain o\nrelease o\nrelease o";
const THREADS: &str = "global manual o = new Object
                       repeat 2 { thread { retain o; release o } }
                       join
                       release o";

#[derive(Clone, Copy, PartialEq)]
enum Site {
    Start,
    Instantiate,
    Retain,
    RetainUnderLock,
    Dispose,
    AfterDealloc,
    Audit,
}

/// A counting runtime that also runs an action at one site.
#[derive(Clone, Copy)]
struct TestTarget(Site, fn(&Host));

struct Execution(TestTarget, Host);

impl Target for TestTarget {
    fn profile(&self, _: &Layout) -> Profile {
        Profile { frees_observed: true, ..Profile::arc_contract() }
    }

    fn start(&self, host: Host) -> Box<dyn Subject> {
        let execution = Execution(*self, host);
        execution.run_action(Site::Start);
        Box::new(execution)
    }

    fn patience(&self) -> Option<Duration> {
        Some(TIMEOUT)
    }
}

impl Execution {
    fn run_action(&self, site: Site) {
        let Self(TestTarget(action_site, action), host) = self;
        if *action_site == site {
            action(host);
        }
    }

    fn add(&self, object: usize, change: i64) -> u64 {
        self.1.lock(LOCK);
        if change > 0 {
            self.run_action(Site::RetainUnderLock);
        }
        let count = self.1.read(object).wrapping_add_signed(change);
        self.1.write(object, count);
        self.1.unlock(LOCK, || None);
        count
    }
}

impl Subject for Execution {
    fn host(&self) -> &Host {
        &self.1
    }

    fn instantiate(&self, _: ClassId) -> Placed {
        self.run_action(Site::Instantiate);
        let address = self.1.allocate(8);
        self.1.write(address, 1);
        Placed { address, slots: address + 8 }
    }

    fn retain(&self, object: usize) -> usize {
        if object != 0 {
            self.run_action(Site::Retain);
            self.add(object, 1);
        }
        object
    }

    fn release(&self, object: usize) {
        if object != 0 && self.add(object, -1) == 0 {
            self.1.dealloc(object);
            self.run_action(Site::AfterDealloc);
        }
    }

    fn dispose(&self, object: usize) {
        self.run_action(Site::Dispose);
        self.1.free(object);
    }

    fn remembers(&self, _: usize) -> bool {
        self.run_action(Site::Audit);
        false
    }
}

fn spin(_: &Host) {
    loop {
        std::hint::spin_loop();
    }
}

fn recurse(host: &Host) {
    let frame = [0u8; 256];
    host.read(host.thread_words());
    if black_box(true) {
        recurse(host);
    }
    black_box(&frame);
}

/// Uses more processor time than the timeout alone allows.
fn exceed_timeout() {
    let start = ThreadTime::now();
    while start.elapsed() < 3 * TIMEOUT {
        (0..10_000).for_each(|it| _ = black_box(it));
    }
}

fn run_source(target: TestTarget, source: &str) -> End {
    let scenario = Scenario::parse(source).unwrap();
    Runner::new(&target, &scenario).follow(&Schedule::default(), Heap::Quarantine).end
}

#[track_caller]
fn expect_breach(breach: Breach, target: TestTarget, source: &str) -> Finding {
    let end = run_source(target, source);
    let End::Found(finding) = end else { panic!("{end:?}") };
    assert_eq!(finding.kind, FindingKind::Divergence);
    assert_eq!(finding.detail, Detail::Machine(breach), "{}", finding.message);
    *finding
}

/// Runs `hang` in a child process, which must report and save it. Returns the saved program.
///
/// The child runs the test `test_name` again, and only this call of it, which `case` identifies.
#[track_caller]
fn expect_timeout(test_name: &str, case: usize, hang: impl FnOnce()) -> Option<String> {
    if let Ok(selected) = env::var("TIMEOUT_TEST_CASE") {
        (selected == case.to_string()).then(hang);
        return None;
    }
    let directory = tempfile::tempdir().unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", test_name])
        .env("TIMEOUT_TEST_CASE", case.to_string())
        .env("ARCHECK_OUT", directory.path())
        .output()
        .unwrap();
    let report = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "case {case}: {report}");
    let path = fs::read_dir(directory.path()).unwrap().next().expect(&report).unwrap().path();
    let saved = fs::read_to_string(&path).unwrap();
    assert!(report.contains("divergence: the runtime did not return from a call"), "{report}");
    assert!(report.contains(&saved) && report.contains(path.to_str().unwrap()), "{report}");
    Some(saved)
}

#[test]
fn a_spin_loop_times_out_at_every_site() {
    use Site::*;
    let sites = [Start, Instantiate, Retain, RetainUnderLock, Dispose, AfterDealloc, Audit];
    for (case, site) in sites.into_iter().enumerate() {
        let hang = || _ = run_source(TestTarget(site, spin), RETAINS);
        if let Some(saved) = expect_timeout("a_spin_loop_times_out_at_every_site", case, hang) {
            assert_eq!(run_source(TestTarget(site, |_| {}), &saved), End::Clean);
        }
    }
}

#[test]
fn a_loop_that_allocates_or_blocks_times_out() {
    let loops: [fn(&Host); 3] = [
        |_| loop {
            black_box(vec![0u8; 64]);
        },
        |host| loop {
            black_box(host).mutate();
        },
        |_| loop {
            std::thread::park();
        },
    ];
    for (case, action) in loops.into_iter().enumerate() {
        let hang = || _ = run_source(TestTarget(Site::Retain, action), RETAINS);
        expect_timeout("a_loop_that_allocates_or_blocks_times_out", case, hang);
    }
}

#[test]
fn a_saved_timeout_has_the_schedule_that_reaches_it() {
    // Thread 2 retains first only under some schedules.
    fn is_second_thread_first(host: &Host) -> bool {
        // Each execution has two retains, so this is false again when the next one starts.
        thread_local!(static HAS_RETAINED: Cell<bool> = const { Cell::new(false) });
        !HAS_RETAINED.replace(!HAS_RETAINED.get()) && host.current_thread() == 2
    }
    let spinning = TestTarget(Site::Retain, |it| _ = is_second_thread_first(it).then(|| spin(it)));
    let hang = || _ = check(&spinning, &Scenario::parse(THREADS).unwrap(), &Options::default());
    let saved = expect_timeout("a_saved_timeout_has_the_schedule_that_reaches_it", 0, hang);
    let Some(saved) = saved else { return };

    // With `RUST_BACKTRACE` set, the panic hook takes longer than `TIMEOUT`.
    let panicking = TestTarget(Site::Retain, |host| assert!(!is_second_thread_first(host)));
    let scenario = Scenario::parse(&saved).unwrap();
    assert_eq!(run_source(panicking, &saved), End::Clean);
    let replay = Runner::new(&panicking, &scenario)
        .replay(scenario.schedule.as_ref().unwrap(), Heap::Quarantine);
    assert!(replay.fits, "{saved}");
    assert_eq!(replay.outcome.finding().unwrap().detail, Detail::Machine(Breach::Crash));
}

#[test]
fn a_campaign_on_several_threads_reports_a_timeout() {
    let settings =
        Settings { features: Features::MANUAL_COUNTS, racy: false, ..Default::default() };
    let jobs = 2.try_into().unwrap();
    let campaign = Campaign { settings, jobs, programs: Some(500), ..Campaign::default() };
    let hang =
        || _ = campaign.run(&TestTarget(Site::Start, spin), &Default::default(), &mut |_| {});
    expect_timeout("a_campaign_on_several_threads_reports_a_timeout", 0, hang);
}

#[test]
fn a_loop_that_uses_the_host_is_minimized_and_replays_with_a_trace() {
    let target = TestTarget(Site::Retain, |host| {
        loop {
            host.lock(LOCK);
            host.unlock(LOCK, || None);
        }
    });
    let source = format!("strong unused = new Object\n{RETAINS}");
    let finding = expect_breach(Breach::Hang, target, &source);
    let reproducer = minimize(&target, &parse(&source).unwrap(), &finding, Duration::MAX).unwrap();
    assert!(reproducer.minimal && reproducer.program.statements() <= 2, "{}", reproducer.text);

    let scenario = Scenario::parse(&reproducer.text).unwrap();
    let schedule = scenario.schedule.as_ref().unwrap();
    let replay = Runner::new(&target, &scenario).replay(schedule, Heap::Quarantine);
    assert_eq!(replay.outcome.finding(), Some(&reproducer.finding));
    assert!(format!("{:?}", replay.trace).contains("Retain"));
}

#[test]
fn endless_recursion_that_uses_the_host_is_a_crash() {
    for (site, source) in [(Site::Instantiate, RETAINS), (Site::Retain, THREADS)] {
        let finding = expect_breach(Breach::Crash, TestTarget(site, recurse), source);
        assert_eq!(finding.message, "the runtime overflowed its stack");
    }
}

#[test]
fn a_call_may_take_longer_after_many_steps() {
    let source = "repeat 20000 { strong o = new Object }";
    thread_local!(static HAS_EXCEEDED_TIMEOUT: Cell<bool> = const { Cell::new(false) });
    let target =
        TestTarget(Site::Audit, |_| _ = (!HAS_EXCEEDED_TIMEOUT.replace(true)).then(exceed_timeout));
    assert_eq!((run_source(target, source), HAS_EXCEEDED_TIMEOUT.get()), (End::Clean, true));
}

#[test]
fn time_in_the_policy_is_not_charged_to_the_call_around_it() {
    thread_local!(static HAS_EXCEEDED_TIMEOUT: Cell<bool> = const { Cell::new(false) });
    struct SlowPolicy;
    impl Policy for SlowPolicy {
        fn choose(&mut self, point: &mut Point<'_>) -> Option<u16> {
            Some(point.get_default_thread())
        }

        fn fails_spuriously(&mut self, _: u16, _: u32) -> bool {
            exceed_timeout();
            HAS_EXCEEDED_TIMEOUT.set(true);
            false
        }
    }
    let target = TestTarget(Site::Retain, |it| _ = it.fails_spuriously());
    let scenario = Scenario::parse(RETAINS).unwrap();
    assert_eq!(Runner::new(&target, &scenario).run(SlowPolicy, Heap::Quarantine).end, End::Clean);
    assert!(HAS_EXCEEDED_TIMEOUT.get());
}

#[test]
fn a_short_sleep_is_no_hang() {
    let target = TestTarget(Site::Retain, |_| std::thread::sleep(3 * TIMEOUT));
    let start = Instant::now();
    assert_eq!(run_source(target, RETAINS), End::Clean);
    assert!(start.elapsed() >= 3 * TIMEOUT);
}
