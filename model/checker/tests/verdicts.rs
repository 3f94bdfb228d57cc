//! Each way in which a crashing program could be reported as clean, in several forms.

use std::time::Duration;

use archeck_checker::report::{Account, Source, Style, coverage};
use archeck_checker::{Builtin, Limit, Options, Report, Runner, Scenario, Status, check};
use archeck_scenario::FindingKind::{self, *};
use archeck_scenario::parse;

fn create_options(executions: u64) -> Options {
    Options { time: Duration::from_secs(3600), executions: Some(executions), ..Options::default() }
}

fn check_text(text: &str, executions: u64) -> Report {
    check(&Builtin, &Scenario::parse(text).unwrap(), &create_options(executions))
}

/// Checks that the finding is found, replays from its schedule, and replays from its saved file.
#[track_caller]
fn assert_finds(kind: FindingKind, text: &str) -> Report {
    let text = format!("expect {kind}\n{text}");
    let report = check_text(&text, 20_000);
    let finding = report.findings.iter().find(|finding| finding.kind == kind);
    let finding = finding.unwrap_or_else(|| panic!("{}\n{text}", coverage(&report)));
    let (scenario, source) = (Scenario::parse(&text).unwrap(), Source::new("test", text.as_str()));
    let replay = Runner::new(&Builtin, &scenario).replay(&finding.schedule, finding.heap);
    assert!(replay.fits && replay.outcome.finding() == Some(finding), "{text}");
    let account = Account::new(&Builtin, &scenario, &source, finding).text(Style::default());
    assert!(account.starts_with(kind.name()), "{account}");

    let saved = archeck_checker::minimize::Reproducer::unchecked(parse(&text).unwrap(), finding);
    let saved = Scenario::parse(&saved.text).unwrap();
    let schedule = saved.schedule.as_ref().unwrap();
    let replay = Runner::new(&Builtin, &saved).replay(schedule, saved.heap.unwrap());
    assert!(replay.fits && replay.outcome.finding().is_some_and(|it| it.kind == kind), "{text}");
    report
}

/// Returns the coverage line.
#[track_caller]
fn assert_proves_clean(text: &str) -> String {
    let report = check_text(text, 200_000);
    assert!(report.findings.is_empty(), "{:?}\n{text}", report.findings);
    assert!(report.exhaustive, "{}\n{text}", coverage(&report));
    coverage(&report)
}

const STORE: &str = "class Store { property value: strong nonatomic }
                     global strong store = new Store\n";

#[test]
fn a_thread_runs_before_its_parent_continues_at_any_depth() {
    for (open, close) in [("", ""), ("thread {", "}"), ("async global block {", "}")] {
        let body = "thread { thread { release object }; use object }";
        let text = format!("global manual object = new Object\n{open}{body}{close}");
        assert_finds(UseAfterFree, &text);
    }
    assert_finds(Assertion, "global scalar n\nthread { thread { assert n == 1 }; n = 1 }");
}

#[test]
fn a_thread_reads_depth_before_any_dealloc() {
    assert_finds(Assertion, "thread { assert depth == 1 }\nuse new Object");
    assert_finds(Assertion, "thread { use new Object }\nthread { assert depth == 0 }");
    assert_finds(Assertion, "thread { thread { assert depth == 1 }; use new Object }");
}

#[test]
fn no_fault_hides_another_threads_fault() {
    let faults = [
        "use wild()",
        "autorelease wild()",
        "use new Dying",
        "pop_pool nil",
        "{ manual p = push_pool(); pop_pool p; manual q = push_pool(); pop_pool p }",
        "pool { autorelease new Flag; autorelease new Dying; autorelease new Flag }",
    ];
    for fault in faults {
        let classes = "global scalar n
                       class Dying { dealloc { release self } }
                       class Flag { dealloc { n = 1 } }";
        let observer = "thread { if n == 1 { call nil } }";
        assert_finds(NilBlockCall, &format!("{classes}\n{observer}\nn = 1\n{fault}"));
        assert_finds(NilBlockCall, &format!("{classes}\nthread {{ call nil }}\n{fault}"));
    }
}

fn create_lock_cycle(length: usize) -> String {
    let block = |index| {
        let next = (index + 1) % length;
        format!("async global block {{ lock l{index} {{ lock l{next} {{ }} }} }}\n")
    };
    (0..length).map(block).collect()
}

#[test]
fn any_number_of_blocks_overlap_unless_workers_bounds_them() {
    for length in [4, 5, 6] {
        assert_finds(Deadlock, &create_lock_cycle(length));
    }
    let bounded = assert_proves_clean(&format!("workers 3\n{}", create_lock_cycle(4)));
    assert!(bounded.contains("bounded by `workers 3`"), "{bounded}");
    let unbounded = assert_proves_clean("repeat 4 { async global block { } }");
    assert!(unbounded.contains("any number of blocks"), "{unbounded}");
}

#[test]
fn idle_queues_occupy_no_threads() {
    let queues = |suffix: &str| -> String {
        let block = |index| format!("async queue{index} block {{ n = n + 1 }}{suffix}\n");
        (0..100).map(block).collect()
    };
    let sequential = format!("global scalar n\n{}", queues("; join"));
    assert_proves_clean(&format!("{sequential}assert n == 100"));
    let threads = "repeat 3 { thread { n = n + 1 } }; join; assert n > 101";
    assert_finds(Assertion, &format!("{sequential}{threads}"));
    let blocks = "async a block { n = 0 }; async b block { assert n == 0 }";
    assert_finds(Assertion, &format!("{sequential}{blocks}"));
    let report = check_text(&queues("").replace("n = n + 1", ""), 20);
    assert_eq!(report.status(None, &create_options(20)), Status::Passed);
    assert!(coverage(&report).contains("at most 64 threads"), "{}", coverage(&report));
    let blocked = "async one block { }; join; repeat 63 { thread { sync main block { } } }";
    let report = check_text(blocked, 5);
    assert_eq!((report.limit, report.status(None, &create_options(5))), (None, Status::Passed));
}

#[test]
fn any_thread_that_waits_for_a_reserved_thread_may_continue_first() {
    let queues = String::from_iter((0..8).map(|index| format!("async q{index} block {{ }}\n")));
    let text = format!(
        "schedule v1 1.142>56; global scalar n; func reserve() {{ {queues} }}
         repeat 55 {{ thread {{ thread {{ n = n + 1 }} }} }}; join; assert n == 55"
    );
    assert_eq!(check_text(&text, 1).findings[0].kind, Assertion);
}

#[test]
fn a_compared_pointer_may_have_any_freed_address_of_its_size() {
    let free = |key| format!("{{ strong old = new Object; {key} = old }}");
    let (first, second) = (free("first"), free("second"));
    let keys = "global unsafe first; global unsafe second";
    let test = "{ strong new = new Object; assert first != new }";
    assert_finds(Assertion, &format!("{keys}; {first}; {test}"));
    assert_finds(Assertion, &format!("{keys}; thread {{ {first} }}; join; {test}"));
    assert_finds(Assertion, &format!("{keys}; thread {{ {test} }}; thread {{ {first} }}"));
    let both = "{ strong a = new Object; strong b = new Object; second = a; first = b }";
    assert_finds(Assertion, &format!("{keys}; {both}; {test}"));
    assert_proves_clean(&format!("heap quarantine; {keys}; {first}; {second}; {test}"));
    assert_proves_clean(&format!("{keys}; strong kept = new Object; first = kept; {test}"));
    let two_reuses =
        "strong c = new Object; strong d = new Object; if d == first { assert c != second }";
    let on_stack =
        "strong o; repeat 2 { unsafe b = stack_block { use o }; assert b != first; first = b }";
    for body in [&format!("thread {{ {both} }}; join; {two_reuses}"), on_stack] {
        let text = format!("{keys}; {body}");
        let report = check_text(&text, 1000);
        assert!(report.bounds.omits_addresses, "{text}");
        assert_eq!(report.status(None, &create_options(1000)), Status::Inconclusive);
    }
}

#[test]
fn a_race_among_many_blocks_is_reversed_in_a_few_executions() {
    let padding = "repeat 300 { async global block { use new Object } }";
    let races = [
        (OverRelease, "store.value = new Object", "store.value = new Object"),
        (UseAfterFree, "use store.value", "store.value = nil"),
        (UseAfterFree, "store.value = nil", "use store.value"),
        (Assertion, "n = n + 1", "n = n + 1"),
    ];
    for (kind, first, second) in races {
        let [first, second] = [first, second].map(|it| format!("async global block {{ {it} }}"));
        let program = format!(
            "{STORE}global scalar n; store.value = new Object; {padding}; {first}; {second}; {padding}
             join; assert n != 1"
        );
        let report = assert_finds(kind, &program);
        assert!(report.executions <= 50, "{} executions for\n{program}", report.executions);
    }
}

#[test]
fn a_harmless_conflict_uses_up_no_later_reversal() {
    let set = |value: &str| format!("repeat 2 {{ async global block {{ set({value}) }} }}");
    let nest =
        |outer, inner| format!("async global block {{ lock {outer} {{ lock {inner} {{ }} }} }}");
    let programs = [
        (OverRelease, set("store, nil"), set("other, new Object")),
        (OverRelease, set("store, \"constant\""), set("other, new Object")),
        (Deadlock, nest("a", "b"), nest("b", "a")),
    ];
    for (kind, early, late) in programs {
        let program = format!(
            "{STORE}sentinel off; global strong other = new Store; other.value = new Object
             func set(owner, value) {{ owner.value = value }}
             {early}; repeat 300 {{ async global block {{ use new Object }} }}; {late}"
        );
        let report = assert_finds(kind, &program);
        assert!(report.executions <= 100, "{} executions for\n{program}", report.executions);
    }
}

#[test]
fn a_race_never_passes_before_the_sentinel_has_been_tried() {
    let text = format!(
        "{STORE}repeat 1000 {{ async global block {{ }} }}
         async global block {{ store.value = number(1) }}; async global block {{ store.value = number(2) }}"
    );
    let statuses =
        (1..40).map(|count| check_text(&text, count).status(None, &create_options(count)));
    let mut statuses = Vec::from_iter(statuses);
    statuses.dedup();
    assert_eq!(statuses, [Status::Inconclusive, Status::Failed]);
}

#[test]
fn time_and_jobs_change_no_finding() {
    let text = format!(
        "{STORE}store.value = new Object; repeat 200 {{ async global block {{ store.value = new Object }} }}"
    );
    let scenario = Scenario::parse(&text).unwrap();
    let run = |seconds, jobs| {
        let options = Options { time: Duration::from_secs(seconds), jobs, ..Options::default() };
        check(&Builtin, &scenario, &options)
    };
    let (short, long) = (run(600, 1), run(60_000, 1));
    assert_eq!(short.findings[0].kind, OverRelease);
    assert_eq!((&short.findings, short.executions), (&long.findings, long.executions));
    let (short, long) = (run(600, 3), run(60_000, 3));
    assert_eq!(short.findings[0].kind, OverRelease);
    assert_eq!(short.findings, long.findings);
}

#[test]
fn a_check_that_tried_no_other_schedule_is_inconclusive() {
    let scenario =
        Scenario::parse(&format!("{STORE}repeat 2 {{ thread {{ use store }} }}")).unwrap();
    let timed = |time| Options { time, ..Options::default() };
    for options in [timed(Duration::ZERO), timed(Duration::from_nanos(1)), create_options(1)] {
        let report = check(&Builtin, &scenario, &options);
        assert_eq!(report.status(None, &options), Status::Inconclusive);
    }
    assert_eq!(check_text("class Unused { }", 10).limit, Some(Limit::NoStatements));
}

#[test]
fn the_store_sentinel_is_searched_unless_the_file_disables_it() {
    let race = |other: &str| {
        let threads = format!("thread {{ store.value = number(2) }}; thread {{ {other} }}");
        format!("{STORE}store.value = number(1); {threads}")
    };
    for other in ["store.value = number(3)", "use store.value"] {
        for directives in ["", "sentinel on", "layout arm64e", "layout tiny; sentinel on"] {
            let report = assert_finds(SentinelRead, &format!("{directives}\n{}", race(other)));
            assert!(report.findings[0].message.contains("iOS 26"));
        }
        let disabling =
            ["sentinel off", "layout arm64", "layout x86_64", "layout tiny", "schedule v1"];
        for directives in disabling {
            let line = assert_proves_clean(&format!("{directives}\n{}", race(other)));
            assert!(line.contains("only without the store sentinel"), "{line}");
        }
    }
    assert_proves_clean(&race("use store.value").replace("strong nonatomic", "copy nonatomic"));
    assert_proves_clean(&race("use store.value").replace("strong nonatomic", "strong atomic"));
    assert_proves_clean(&race("use store.value").replace("number(2)", "number(1)"));
    let heap = race("store.value = new Object").replace("number(1)", "new Object");
    assert_eq!(check_text(&heap, 1000).findings[0].kind, OverRelease);
}

#[test]
fn a_lock_belongs_to_the_object_that_its_operand_evaluates_to() {
    let guarded = |first: &str, second: &str| {
        format!(
            "class Holder {{ property guard: strong nonatomic }}
             func get(object) {{ return object }}
             global scalar n; global strong none; global strong holder = new Holder
             global strong one = new Object; global strong two = new Object; global weak alias = one
             holder.guard = one
             thread {{ lock {first} {{ n = n + 1 }} }}; thread {{ lock {second} {{ n = n + 1 }} }}
             join; assert n == 2"
        )
    };
    for second in ["one", "alias", "holder.guard", "holder->guard", "get(one)", "(one)"] {
        assert_proves_clean(&guarded("one", second));
    }
    for same in ["word", "n", "number(1)", "\"constant\""] {
        assert_proves_clean(&guarded(same, same));
    }
    let pairs = [("one", "two"), ("none", "none"), ("nil", "nil"), ("new Object", "new Object")];
    for (first, second) in pairs {
        assert_finds(Assertion, &guarded(first, second));
    }
    let nested = "strong o = new Object; weak w = o; lock o { lock o { o = nil }; assert live(w) }";
    assert_proves_clean(nested);
    let replaced =
        "global strong o = new Object; repeat 2 { thread { lock o { o = new Object } } }";
    assert_finds(OverRelease, replaced);
    assert_finds(UseAfterFree, "manual o = new Object; release o; lock o { }");
}

#[test]
fn unordered_accesses_to_a_mutable_collection_are_a_finding() {
    let array = ("mutable_array(number(0))", "append c, number(1)");
    let string = ("mutable_string(\"a\")", "append c, \"b\"");
    let readers = ["use item(c, 0)", "use copy(c)", "use mutable_copy(c)", "use deep_copy(c)"];
    let pairs = readers.iter().map(|&reader| (array, reader)).chain([
        (array, array.1),
        (string, string.1),
        (string, "use copy(c)"),
        (string, "append mutable_string(\"\"), c"),
    ]);
    for ((value, writer), other) in pairs {
        let run = |first: &str, second: &str| {
            let tasks = format!("thread {{ {first} }}; async global block {{ {second} }}");
            format!("global strong c = {value}; {tasks}")
        };
        assert_finds(CollectionRace, &run(writer, other));
        assert_finds(CollectionRace, &run(other, writer));
        // An unrelated lock orders the two accesses in most schedules.
        let (before, after) = (format!("{writer}; lock l {{ }}"), format!("lock l {{ }}; {other}"));
        assert_finds(CollectionRace, &run(&before, &after));
        let [writer, other] = [writer, other].map(|it| format!("lock l {{ {it} }}"));
        assert_proves_clean(&run(&writer, &other));
    }
    let reads = "strong c = mutable_array(number(0)); repeat 2 { thread { use item(c, 0) } }";
    assert_proves_clean(reads);
    let serial = "strong c = mutable_array(); repeat 2 { async one block { append c, number(1) } }";
    assert_proves_clean(serial);
}

#[test]
fn an_index_past_the_end_throws() {
    for array in ["array()", "array(new Object)", "mutable_array(new Object)"] {
        assert_finds(UncaughtException, &format!("use item({array}, 1)"));
    }
    let caught = "try { use item(array(), 0); assert nil != nil } catch { }";
    assert_proves_clean(&format!("assert item(nil, 3) == nil; {caught}"));
}

#[test]
fn any_alternative_of_an_expectation_passes() {
    let get_status = |expect: &str| {
        let scenario = Scenario::parse(&format!("expect {expect}\nuse wild()")).unwrap();
        check(&Builtin, &scenario, &Options::default()).status(scenario.expect, &Options::default())
    };
    assert_eq!(get_status("leak | wild-pointer"), Status::Passed);
    assert_eq!(get_status("wild-pointer|leak|deadlock"), Status::Passed);
    assert_eq!(get_status("leak | deadlock"), Status::Failed);
}

#[test]
fn a_schedule_from_before_the_strict_rules_replays_without_them() {
    let reuse =
        "unsafe key; { strong a = new Object; key = a }; strong b = new Object; assert b != key";
    let programs = [
        (UncaughtException, "assert item(array(), 0) == nil"),
        (CollectionRace, "strong c = mutable_array(); repeat 2 { thread { append c, c } }; join"),
        (Assertion, reuse),
    ];
    for (strict_kind, program) in programs {
        let text = format!("expect wild-pointer; heap reuse; schedule v1\n{program}; use wild()");
        assert_eq!(check_text(&text, 1).findings[0].kind, WildPointer);
        let strict = check_text(&text.replace("v1", "v1 strict"), 1);
        assert_eq!(strict.findings[0].kind, strict_kind);
    }
}
