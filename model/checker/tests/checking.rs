//! The findings and the coverage that `check` reports, and its handling of a faulty runtime.

use std::time::Duration;

use archeck_checker::{
    Breach, Builtin, Detail, Host, Limit, Options, Placed, Report, Runner, Scenario, Schedule,
    Status, Subject, Target, check,
};
use archeck_reference::Profile;
use archeck_runtime::Layout;
use archeck_scenario::FindingKind;
use archeck_scenario::tree::Heap;

fn create_options(executions: u64) -> Options {
    Options { time: Duration::from_secs(3600), executions: Some(executions), ..Options::default() }
}

fn check_with(source: &str, options: &Options) -> Report {
    check(&Builtin, &Scenario::parse(source).unwrap(), options)
}

fn check_text(source: &str) -> Report {
    check_with(source, &create_options(50_000))
}

/// Every schedule of `source` runs to its end with no finding.
#[track_caller]
fn assert_proves_clean(source: &str) -> Report {
    let report = check_text(source);
    assert!(report.exhaustive && report.findings.is_empty(), "{:?}\n{source}", report.findings);
    report
}

fn list_kinds(report: &Report) -> Vec<FindingKind> {
    report.findings.iter().map(|finding| finding.kind).collect()
}

fn create_setter_race(threads: usize, atomicity: &str, text: &str) -> String {
    format!(
        "class Person {{ property name: strong {atomicity} }}
         global strong p = new Person
         p.name = string(\"{text}\")
         repeat {threads} {{ thread {{ p.name = string(\"{text}\") }} }}"
    )
}

const HEAP_STRING: &str = "too long to be tagged";

#[test]
fn the_setter_race_needs_one_preemption_and_replays_from_its_serialized_schedule() {
    let source = create_setter_race(2, "nonatomic", HEAP_STRING);
    let finding = check_text(&source).findings.pop().unwrap();
    assert_eq!((finding.kind, finding.preemptions), (FindingKind::OverRelease, 1));
    let schedule = Schedule::from_words(&finding.schedule.to_words()).unwrap().unwrap();
    let replay =
        Runner::new(&Builtin, &Scenario::parse(&source).unwrap()).replay(&schedule, finding.heap);
    assert!(replay.fits);
    assert_eq!(replay.outcome.finding(), Some(&finding));
}

#[test]
fn a_race_on_tagged_values_is_reported_and_an_atomic_setter_has_none() {
    let source = create_setter_race(2, "nonatomic", "abc").replacen("abc", "xyz", 1);
    let tagged = assert_proves_clean(&format!("sentinel off\n{source}"));
    assert!(!tagged.races.is_empty() && tagged.races.iter().all(|race| race.only_tagged));
    assert!(assert_proves_clean(&create_setter_race(2, "atomic", HEAP_STRING)).races.is_empty());
}

#[test]
fn a_search_that_exceeds_its_budget_reports_its_coverage() {
    let report = check_with(&create_setter_race(4, "atomic", HEAP_STRING), &create_options(300));
    assert!(!report.exhaustive && report.executions <= 302);
    assert!(report.coverage[0].preemptions.is_some() && report.coverage[0].sampled > 0);
    assert_eq!(report.status(None, &create_options(300)), Status::Passed);
    assert_eq!(report.status(Some(FindingKind::Leak), &create_options(300)), Status::Inconclusive);
}

#[test]
fn a_full_cache_costs_executions_and_not_coverage() {
    let source = include_str!("../../cases/bench/weak-2.arc");
    let [small_cache, large_cache] = [30, 1_000_000].map(|cache_states| {
        check_with(source, &Options { cache_states, ..create_options(500_000) })
    });
    assert!(small_cache.exhaustive && large_cache.exhaustive);
    assert!(small_cache.executions > large_cache.executions);
}

#[test]
fn more_threads_than_can_run_at_once_are_sampled_and_never_called_exhausted() {
    let report = check_with(&create_setter_race(100, "atomic", HEAP_STRING), &create_options(12));
    assert_eq!((list_kinds(&report), report.limit, report.exhaustive), (vec![], None, false));
    assert_eq!(report.status(None, &create_options(12)), Status::Passed);
}

#[test]
fn reuse_is_searched_only_where_an_address_could_be_reallocated() {
    let list_heaps =
        |source| check_text(source).coverage.iter().map(|it| it.heap).collect::<Vec<_>>();
    assert_eq!(list_heaps("strong a = new Object; strong b = new Object"), [Heap::Quarantine]);
    assert_eq!(list_heaps("repeat 2 { strong a = new Object }"), [Heap::Quarantine, Heap::Reuse]);
}

#[test]
fn a_stale_pointer_keeps_its_identity_when_its_address_is_reused() {
    assert_proves_clean(
        "heap reuse
         global unsafe stale
         { strong a = new Object; stale = a }
         strong b = new Object
         assert freed(stale); assert live(b); assert stale == b",
    );
}

#[test]
fn other_threads_interleave_with_operations_on_thread_local_objects() {
    let peak = "thread { strong a = new Object }\nthread { strong b = new Object }\njoin\nassert peak <= 1";
    assert_eq!(list_kinds(&check_text(peak)), [FindingKind::Assertion]);
    let two_faults =
        "expect assertion\nthread { assert on_main }\nmanual a = new Object\nrelease a\nrelease a";
    let kinds = list_kinds(&check_text(two_faults));
    assert_eq!(kinds, [FindingKind::OverRelease, FindingKind::Assertion]);
}

#[test]
fn races_with_a_dealloc_are_the_programs() {
    for race in [
        "global strong a = mutable_array()\nthread { append a, new Object }\nthread { a = nil }",
        "class C { property d: weak }\nglobal strong c = new C\nthread { c.d = new Object }\nthread { c = nil }",
    ] {
        let report = check_with(race, &Options { all: true, ..create_options(50_000) });
        assert!(report.exhaustive && list_kinds(&report).contains(&FindingKind::UseAfterFree));
        assert!(!list_kinds(&report).contains(&FindingKind::Divergence), "{race}");
    }
}

#[test]
fn a_stale_pointer_keeps_its_identity_while_its_successor_is_about_to_be_stored() {
    let source = "heap reuse
         global unsafe slot
         { strong first = new Object; slot = first }
         thread { unsafe seen = slot }
         strong second = new Object
         slot = second";
    assert_proves_clean(source);
}

#[test]
fn a_deep_dealloc_chain_fits_and_endless_recursion_is_inconclusive() {
    assert_proves_clean(
        "class Node { property next: strong nonatomic }
         strong head
         repeat 20000 { strong node = new Node; node.next = head; head = node }
         head = nil
         assert depth == 20000",
    );
    let endless = check_text("func f() { f() }\nf()");
    assert_eq!(endless.limit, Some(Limit::Depth));
    assert_eq!(endless.status(None, &create_options(1)), Status::Inconclusive);
}

#[test]
fn weakening_any_ordering_is_a_divergence() {
    let share_object = |declaration: &str| format!("{declaration}\nthread {{ use o }}\no = nil");
    let zeroed = "global strong o = new Object\n{ weak w = o; thread { o = nil } }".to_owned();
    let filled = "global weak w\nthread { w = new Object }\nmanual o = new Object\nw = o
                  thread { release o }";
    let borrowed = "layout tiny-modern\nglobal manual o = new Object\nrepeat 3 { retain o }
                    repeat 2 { release o }\nthread { release o }\nrelease o";
    let cases = [
        ("release-relaxed", share_object("strong o = new Object")),
        ("no-acquire-before-dealloc", share_object("strong o = new Object")),
        ("header-release-relaxed", share_object("class H counts header { }\nstrong o = new H")),
        (
            "block-release-relaxed",
            share_object("strong x = new Object\nstrong o = block { use x }"),
        ),
        ("cell-release-relaxed", "{ byref strong o\nthread { use o } }".to_owned()),
        ("weak-zeroing-relaxed", zeroed.clone()),
        ("weak-read-relaxed", zeroed),
        ("weak-fill-relaxed", filled.to_owned()),
        ("borrow-relaxed", borrowed.to_owned()),
    ];
    for (defect, source) in cases {
        assert_proves_clean(&source);
        let findings = check_text(&format!("fault {defect}\n{source}")).findings;
        let details: Vec<_> = findings.into_iter().map(|it| it.detail).collect();
        assert_eq!(details, [Detail::Machine(Breach::Ordering)], "{defect}");
    }
}

#[test]
fn a_weak_slots_second_zeroing_must_come_after_its_first() {
    let source = "global weak w\nthread { w = new Object }\nw = new Object";
    assert_proves_clean(source);
    let findings = check_text(&format!("fault weak-zeroing-relaxed\n{source}")).findings;
    assert!(findings[0].message.contains("zeroed a weak slot with no order"), "{findings:?}");
}

#[test]
fn locks_taken_out_of_order_are_a_divergence_on_one_thread() {
    let source = "strong a = new Object\nstrong b = new Object\nweak w = a\nw = b\nw = a";
    assert_proves_clean(source);
    let findings = check_text(&format!("fault stripes-locked-old-first\n{source}")).findings;
    assert_eq!(findings[0].detail, Detail::Machine(Breach::Locking));
}

/// A runtime whose `release` calls the given function.
struct FaultyTarget(fn(&Host, usize));

impl Target for FaultyTarget {
    fn profile(&self, layout: &Layout) -> Profile {
        Builtin.profile(layout)
    }

    fn is_transparent(&self) -> bool {
        true
    }

    fn start(&self, host: Host) -> Box<dyn Subject> {
        Box::new(FaultySubject(host, self.0))
    }
}

struct FaultySubject(Host, fn(&Host, usize));

impl Subject for FaultySubject {
    fn host(&self) -> &Host {
        &self.0
    }

    fn instantiate(&self, _: u32) -> Placed {
        let address = self.0.allocate(16);
        Placed { address, slots: address + 8 }
    }

    fn retain(&self, value: usize) -> usize {
        value
    }

    fn release(&self, value: usize) {
        self.1(&self.0, value);
    }

    fn dispose(&self, object: usize) {
        self.0.free(object);
    }
}

#[test]
fn a_runtime_that_panics_spins_or_accesses_invalid_memory_is_a_divergence() {
    let scenario = Scenario::parse("strong o = new Object\nthread { }").unwrap();
    let assert_breach = |breach, release| {
        let mut report = check(&FaultyTarget(release), &scenario, &create_options(10));
        assert_eq!(report.findings.pop().unwrap().detail, Detail::Machine(breach));
    };
    assert_breach(Breach::Crash, |_, _| panic!("release failed"));
    assert_breach(Breach::Hang, |host, object| while host.read(object) == 0 {});
    assert_breach(Breach::Memory, |host, _| _ = host.allocate(1 << 40));
    assert_breach(Breach::Memory, |host, object| _ = host.read(object + 4096));
}
