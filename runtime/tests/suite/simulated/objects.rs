//! Creation, class changes and teardown.

use super::test_runtime::*;

#[test]
fn an_instance_has_space_for_its_header_its_fields_and_its_extra_bytes() {
    let sizes =
        [(Kind::Isa, 0, 32), (Kind::Isa, 8, 32), (Kind::Isa, 24, 48), (Kind::Header, 24, 64)];
    for (kind, extra, size) in sizes {
        let rt = TestRuntime::new(MODERN);
        let class = rt.platform().add_class(Class { instance_size: 24, ..root(kind) });
        assert_eq!(rt.class_of(rt.create_instance(class, extra)), class);
        assert_eq!(rt.allocated(Purpose::Instance), [size]);
    }
}

#[test]
fn an_isa_prints_its_bits_and_its_layout() {
    let rt = TestRuntime::new(MODERN);
    let isa = rt.isa(rt.object(Kind::Isa));
    assert_eq!(format!("{isa:?}"), "Isa(0x4000000100008009 on tiny-modern)");
}

#[test]
fn destructors_run_from_the_subclass_up_past_classes_that_have_none() {
    for (rt, kind) in create_runtime_per_scheme_and_kind() {
        let calls = CallLog::default();
        let mut class = root(kind);
        for name in [Some("root"), None, Some("sub"), None] {
            class.destructor = name.map_or(0, |name| rt.function(calls.recorder(name)));
            class = class.subclass(rt.platform().add_class(class.clone()), "Sub".into());
        }
        rt.release(rt.instance(class));
        assert_eq!(calls.take(), "sub root");
        assert!(rt.is_clean());
    }
}

#[test]
fn a_teardown_locks_only_the_tables_that_may_contain_the_object() {
    // The kind, whether it has a weak reference and an association, and the locks for each.
    let cases = [
        (Kind::Isa, false, false, 0, 0),
        (Kind::Isa, true, false, 1, 0),
        (Kind::Isa, false, true, 0, 2),
        (Kind::Isa, true, true, 1, 2),
        (Kind::Table, false, false, 1, 1),
        (Kind::Header, false, false, 0, 1),
        (Kind::Header, true, true, 1, 2),
    ];
    for (kind, is_weak, is_owner, stripes, associations) in cases {
        for rt in SCHEMES.map(TestRuntime::new) {
            let object = rt.undisposed(kind);
            let slot = rt.weak_to(if is_weak { object } else { NIL });
            rt.set_associated(object, 1, if is_owner { rt.tagged() } else { NIL }, RETAIN);
            rt.release(object);
            let log = rt.record(|| rt.dispose(object));
            let taken = log.locks.iter().filter(|&&it| it == LockName::Associations).count();
            assert_eq!((log.locks.len() - taken, taken), (stripes, associations));
            assert_eq!(log.marks.contains(&FastDealloc), log.locks.is_empty());
            assert!(rt.bits(slot) == NIL && rt.is_clean());
        }
    }
}

#[test]
fn what_a_teardown_adds_to_the_tables_goes_with_the_object() {
    for (rt, kind) in create_runtime_per_scheme_and_kind() {
        rt.release(rt.with_destructor(kind, move |dying| {
            let value = rt.with_destructor(Kind::Isa, move |_| rt.retain_times(dying, 6));
            rt.set_associated(dying, 1, value, RETAIN);
            rt.release(value);
        }));
        assert!(rt.is_clean());
    }
}

#[test]
fn a_packed_isa_keeps_its_count_and_flags_and_takes_the_new_destructor() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let (object, calls) = (rt.retain(rt.object(Kind::Isa)), CallLog::default());
        let class = Class { destructor: rt.function(calls.recorder("new")), ..root(Kind::Isa) };
        let (old, new) = (rt.class_of(object), rt.platform().add_class(class));
        assert_eq!((rt.set_class(object, new), rt.class_of(object)), (old, new));
        assert!(rt.isa(object).is_packed() && !rt.isa(object).has_assoc());
        let slot = rt.weak_to(object);
        rt.set_associated(object, 1, rt.tagged(), RETAIN);
        assert_eq!(rt.marks(|| rt.set_class(object, new)), []);
        rt.release_times(object, 2);
        assert_eq!((calls.take(), rt.bits(slot), rt.is_clean()), ("new".into(), NIL, true));
    }
}

#[test]
fn an_isa_that_turns_raw_moves_its_count_and_flags_to_the_table_permanently() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let (object, dying) = (rt.spill_all(rt.object(Kind::Isa)), rt.dying(Kind::Isa));
        let count = rt.retain_count(object) - 1;
        rt.weak_to(object);
        assert_eq!(rt.marks(|| rt.make_raw(object)), [PackedToRaw]);
        assert_eq!(rt.marks(|| rt.make_raw(object)), []);
        rt.set_class(object, rt.class(Kind::Isa));
        assert_eq!((rt.isa(object).is_packed(), rt.retain_count(object)), (false, count + 1));
        rt.make_raw(dying);
        let records = [
            SideRecord { count, weakly_referenced: true, deallocating: false },
            SideRecord { count: 0, weakly_referenced: false, deallocating: true },
        ];
        assert_eq!([object, dying].map(|it| rt.side_entry(it).0), records);
    }
}

#[test]
fn the_last_release_runs_the_dealloc_of_a_class_that_another_thread_set() {
    let cases = [(None, "new"), (Some(Defect::IsaReadBeforeAcquire), "old")];
    let cases = [Kind::Table, Kind::Header].map(|kind| cases.map(|case| (kind, case)));
    for (kind, (defect, expected)) in cases.concat() {
        let (rt, calls) = (TestRuntime::new(MODERN), CallLog::default());
        rt.platform().defect.set(defect);
        let [old, new] = ["old", "new"]
            .map(|name| Class { dealloc: rt.function(calls.recorder(name)), ..root(kind) });
        let object = rt.retain(rt.instance(old));
        let old_isa = rt.isa(object).word();
        rt.set_class(object, rt.platform().add_class(new));
        rt.release(object);
        rt.platform().stale_word.set(Some((object, old_isa)));
        rt.release(object);
        assert_eq!(calls.take(), expected, "{kind:?}");
    }
}
