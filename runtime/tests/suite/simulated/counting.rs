//! Counts in the isa, the side table and a header, alone and under another thread's changes.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::test_runtime::*;

#[test]
fn every_kind_of_count_goes_up_and_down_by_one_and_frees_at_the_last() {
    for (rt, kind) in create_runtime_per_scheme_and_kind() {
        let object = rt.object(kind);
        for count in 2..=12 {
            assert_eq!((rt.retain(object), rt.retain_count(object)), (object, count));
        }
        for count in (1..12).rev() {
            rt.release(object);
            assert_eq!(rt.retain_count(object), count);
        }
        assert_eq!(rt.record(|| rt.release(object)).warnings, []);
        assert!(rt.is_clean());
    }
}

#[test]
fn nil_counts_nothing_and_what_is_never_deallocated_counts_everything() {
    let rt = TestRuntime::new(MODERN);
    let values = [NIL, rt.tagged(), rt.constant()];
    values.into_iter().for_each(|value| rt.release_times(rt.retain(value), 2));
    assert_eq!(values.map(|value| rt.retain_count(value)), [0, u64::MAX, u64::MAX]);
}

#[test]
fn an_inline_count_takes_no_lock_and_only_its_decrements_are_ordered() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let object = rt.object(Kind::Isa);
        let retain = rt.record(|| rt.retain(object));
        assert_eq!(retain.steps, [Load, Swap]);
        assert_eq!((retain.orderings, retain.marks), (vec![], vec![]));
        assert_eq!(rt.record(|| rt.retain_count(object)).steps, [Load]);
        assert_eq!(rt.record(|| rt.release(object)).orderings, [(Swap, Release)]);
        let last = rt.record(|| rt.release(object));
        assert_eq!((last.orderings, last.locks), (vec![(Swap, Release), (Fence, Acquire)], vec![]));
    }
}

#[test]
fn a_retain_that_is_preempted_tries_again() {
    let (rt, [object]) = TestRuntime::with_objects(CLASSIC);
    rt.before(Swap, move || _ = rt.retain(object));
    assert_eq!(rt.marks(|| rt.retain(object)), [CasRetry]);
    assert_eq!(rt.retain_count(object), 3);
}

#[test]
fn a_full_count_spills_half_and_an_empty_one_borrows_it_back() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let object = rt.fill(rt.object(Kind::Isa));
        let parts = || (rt.isa(object).extra_rc(), rt.side_count(object));
        assert_eq!((rt.marks(|| rt.retain(object)), parts()), (vec![Spill], (2, 2)));
        assert_eq!((rt.marks(|| rt.release_times(object, 2)), parts()), (vec![], (0, 2)));
        assert_eq!((rt.marks(|| rt.release(object)), parts()), (vec![Borrow], (1, 0)));
        assert!(!rt.tables_mention(object));
    }
}

#[test]
fn only_the_modern_scheme_clears_the_flag_of_an_emptied_side_count() {
    for (layout, stays) in [(CLASSIC, true), (MODERN, false)] {
        let rt = TestRuntime::new(layout);
        let object = rt.spill_all(rt.object(Kind::Isa));
        rt.release_times(object, rt.retain_count(object) - 1);
        assert_eq!(rt.isa(object).has_sidetable_rc(), stays);
        let marks = rt.marks(|| rt.release(object));
        assert_eq!(marks, if stays { [LastReleaseUnderLock] } else { [FastDealloc] });
        assert!(rt.is_clean());
    }
}

#[test]
fn a_retain_that_finds_capacity_once_it_has_the_lock_does_not_spill() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let object = rt.fill(rt.object(Kind::Isa));
        rt.before(Lock, move || rt.release(object));
        assert_eq!(rt.marks(|| rt.retain(object)), [SpillAvoided]);
        assert_eq!((rt.isa(object).extra_rc(), rt.side_count(object)), (3, 0));
    }
}

#[test]
fn a_release_that_finds_an_inline_count_once_it_has_the_lock_does_not_borrow() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let object = rt.spill_all(rt.object(Kind::Isa));
        rt.before(Lock, move || _ = rt.retain(object));
        rt.before(Swap, move || rt.platform().fails_swap.set(true));
        assert_eq!(rt.marks(|| rt.release(object)), []);
        assert_eq!((rt.isa(object).extra_rc(), rt.side_count(object)), (0, 2));
    }
}

#[test]
fn a_borrow_that_is_preempted_restores_what_it_took() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let object = rt.spill_all(rt.object(Kind::Isa));
        rt.before(Swap, move || _ = rt.retain(object));
        assert_eq!(rt.marks(|| rt.release(object)), [FailedBorrow]);
        assert_eq!((rt.isa(object).extra_rc(), rt.side_count(object)), (0, 2));
    }
}

#[test]
fn a_spill_or_borrow_that_finds_the_isa_raw_counts_in_the_table() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let (full, empty) = (rt.fill(rt.object(Kind::Isa)), rt.spill_all(rt.object(Kind::Isa)));
        let expected = [rt.retain_count(full) + 1, rt.retain_count(empty) - 1];
        rt.before(Lock, move || rt.make_raw(full));
        assert_eq!(rt.marks(|| rt.retain(full)), [RawUnderfoot]);
        rt.before(Lock, move || rt.make_raw(empty));
        assert_eq!(rt.marks(|| rt.release(empty)), [RawUnderfoot]);
        assert_eq!([full, empty].map(|object| rt.retain_count(object)), expected);
    }
}

#[test]
fn a_count_is_read_as_it_is_under_the_lock() {
    let rt = TestRuntime::new(MODERN);
    let object = rt.spill_all(rt.object(Kind::Isa));
    rt.before(Lock, move || rt.release(object));
    assert_eq!(rt.retain_count(object), 1);
}

#[test]
fn a_deallocating_object_is_counted_only_in_the_classic_scheme() {
    for (layout, count) in [(CLASSIC, 2), (MODERN, 0)] {
        let rt = TestRuntime::new(layout);
        let object = rt.dying(Kind::Isa);
        let log = rt.record(|| rt.retain(object));
        assert_eq!((log.marks, log.locks), (vec![RetainWhileDeallocating], vec![]));
        assert_eq!(rt.retain_count(object), count);
    }
}

#[test]
fn a_deallocating_object_is_deallocated_once_and_its_unmatched_release_is_logged() {
    for retains in [0, 1, 6] {
        for (rt, kind) in create_runtime_per_scheme_and_kind() {
            let object = rt.dying(kind);
            rt.retain_times(object, retains);
            let matched = rt.record(|| rt.release_times(object, retains));
            let unmatched = rt.record(|| rt.release(object));
            assert!(matched.warnings.is_empty() && !matched.steps.contains(&Call));
            let is_silent = rt.layout().is_modern() && kind == Kind::Isa;
            let logged = Vec::from_iter((!is_silent).then_some(Warning::OverRelease(object)));
            assert_eq!((unmatched.warnings, unmatched.steps.contains(&Call)), (logged, false));
            if kind == Kind::Isa {
                assert_eq!(unmatched.steps.contains(&Lock), rt.isa(object).has_sidetable_rc());
            }
        }
    }
}

#[test]
fn a_full_header_count_raises_and_stays_as_it_was() {
    let rt = TestRuntime::new(Layout { header_count_limit: 5, ..MODERN });
    let object = rt.object(Kind::Header);
    let slot = rt.weak_to(object);
    rt.retain_times(object, 4);
    assert_eq!(catch_panic(|| rt.retain(object)).unwrap(), "a full count");
    assert_eq!(catch_panic(|| rt.load_weak_retained(slot)).unwrap(), "a full count");
    assert_eq!(rt.retain_count(object), 5);
}
