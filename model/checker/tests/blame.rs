//! A correct runtime is never blamed for a program's races, and a legal program is never suspected.

use std::collections::BTreeSet;

use archeck_checker::{Builtin, End, Outcome, Runner, Sampler, Scenario, session};
use archeck_scenario::generate::{Settings, generate_seeded};
use archeck_scenario::tree::Heap;

fn sample_executions(scenario: &Scenario, executions: u64, mut inspect: impl FnMut(&Outcome)) {
    session(|| {
        let runner = Runner::new(&Builtin, scenario);
        let mut length = 0;
        for seed in 0..executions {
            let outcome = runner.run(Sampler::mixed(seed, length), Heap::Quarantine);
            length = outcome.choices;
            assert!(matches!(outcome.end, End::Clean | End::Found(_)), "{:?}", outcome.end);
            inspect(&outcome);
        }
    });
}

/// The findings of `source` are exactly `expected`, and every execution runs to its end.
#[track_caller]
fn assert_findings(expected: &[&str], source: &str) {
    let mut kinds = BTreeSet::new();
    for layout in ["tiny", "tiny-modern"] {
        let scenario = Scenario::parse(&format!("layout {layout}\n{source}")).unwrap();
        sample_executions(&scenario, 1500, |outcome| {
            _ = kinds.insert(outcome.finding().map_or("clean", |it| it.kind.name()))
        });
    }
    assert_eq!(Vec::from_iter(kinds), expected);
}

#[test]
fn a_legal_program_is_never_suspected_of_a_fault() {
    let settings = Settings { concurrent: Some(true), ..Settings::default() };
    for seed in 0..200 {
        let program = generate_seeded(seed, &settings);
        sample_executions(&Scenario::new(&program).unwrap(), 5, |outcome| {
            assert!(!outcome.suspect, "{program}")
        });
    }
}

#[test]
fn a_weak_capture_may_be_zeroed_while_its_block_is_being_initialized() {
    let source = "global strong a = new Object
         weak w = a
         weak v
         thread { use block { use w; use v } }
         a = nil";
    assert_findings(&["clean"], source);
}

#[test]
fn counting_an_object_during_its_dealloc_is_the_programs_race() {
    for counts in ["isa", "table", "header"] {
        let source = format!(
            "class A counts {counts} {{ }}
             global manual o = new A
             global weak w
             thread {{ w = or_nil(o); use w }}
             thread {{ retain o; release o }}
             release o"
        );
        assert_findings(&["clean", "over-release", "use-after-free"], &source);
    }
}

#[test]
fn a_weak_slot_may_be_moved_while_others_store_and_load() {
    let source = "global weak w = number(1)
         strong o = new Object
         thread { weak v = move_weak(w); if count(o) == 1 { } }
         w = o
         use w
         use w";
    assert_findings(&["clean"], source);
}

#[test]
fn racing_appends_are_the_programs_race() {
    let source = "strong a = mutable_array()
         thread { append a, new Object }
         thread { use copy(a) }
         append a, new Object";
    assert_findings(&["collection-race"], source);
}

#[test]
fn a_retain_that_was_ignored_cannot_be_matched_after_a_class_change() {
    let source = "class Raw counts table { }
         class A { dealloc { retain self; set_class self, Raw; release self } }
         strong a = new A";
    assert_findings(&["clean", "over-release"], source);
}

#[test]
fn two_threads_may_promote_one_cell() {
    let source = "byref strong x = new Object
         global unsafe b = stack_block { x = nil }
         repeat 2 { thread { strong c = b; call c } }
         join";
    assert_findings(&["clean", "leak", "over-release"], source);
}

#[test]
fn a_slots_owner_may_be_freed_in_the_middle_of_an_accessor() {
    let source = "class P { property s: strong atomic; property w: weak }
         strong x = new Object
         global manual p = new P
         p.s = new Object
         thread { p.w = x; use p.w }
         thread { p.s = x; use p.s }
         release p";
    assert_findings(&["clean", "leak", "over-release", "use-after-free"], source);
}
