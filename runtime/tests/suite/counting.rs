use std::cell::RefCell;

use crate::probe::*;

#[test]
fn a_count_far_past_the_inline_limit_is_exact() {
    for kind in COUNTED_KINDS {
        let deallocs = DeallocLog::default();
        let object = deallocs.object_with(kind, "object", |_| {});
        let slot = weak_to(object);
        retain_times(object, 1000);
        (0..1000).for_each(|_| assert_eq!(runtime().load_weak_retained(slot), object));
        assert_eq!(runtime().retain_count(object), 2001);
        release_times(object, 2000);
        assert_eq!((runtime().retain_count(object), deallocs.take()), (1, String::new()));
        runtime().release(object);
        assert_eq!((deallocs.take(), bits(slot)), ("object".into(), NIL));
    }
}

#[test]
fn a_spill_moves_half_and_a_borrow_restores_it() {
    let object = probe(Kind::Isa, |_| {});
    let split = || (runtime().isa(object).extra_rc(), runtime().side_count(object));
    retain_times(object, 254);
    assert_eq!(split(), (255, 0));
    runtime().retain(object);
    assert_eq!(split(), (128, 128));
    release_times(object, 129);
    assert_eq!(split(), (127, 0));
    assert!(!runtime().tables_mention(object) && !runtime().isa(object).has_sidetable_rc());
}

#[test]
fn during_dealloc_a_packed_count_stays_at_zero_and_others_still_move() {
    for (kind, expected) in COUNTED_KINDS.into_iter().zip([[0, 0, 0], [1, 2, 1], [1, 2, 1]]) {
        let deallocs = DeallocLog::default();
        runtime().release(deallocs.object_with(kind, "once", move |dying| {
            let before = runtime().retain_count(dying);
            let retained = runtime().retain_count(runtime().retain(dying));
            runtime().release(dying);
            assert_eq!([before, retained, runtime().retain_count(dying)], expected);
        }));
        assert_eq!(deallocs.take(), "once");
    }
}

#[test]
fn a_retain_changes_a_packed_isa_by_one_unit_and_a_raw_one_not_at_all() {
    for (kind, change) in COUNTED_KINDS.into_iter().zip([1 << 56, 0, 0]) {
        let object = probe(kind, |_| {});
        let before = bits(object);
        assert_eq!(bits(runtime().retain(object)) - before, change);
    }
}

#[test]
fn a_class_change_keeps_the_count_and_the_weak_references() {
    // The last pair leaves an inline count of 0, with the rest in the side table.
    for (retains, releases) in [(0, 0), (5, 0), (300, 0), (255, 128)] {
        let deallocs = DeallocLog::default();
        let object = deallocs.object("object");
        let (slot, count) = (weak_to(object), 1 + retains - releases);
        retain_times(object, retains);
        release_times(object, releases);
        let changes =
            [(Kind::Isa, true), (Kind::Table, false), (Kind::Table, false), (Kind::Isa, false)];
        for (kind, is_packed) in changes {
            let (old, new) = (runtime().class_of(object), leak_class(probe_class(kind)));
            assert_eq!(runtime().set_class(object, new), old);
            let isa = runtime().isa(object);
            assert_eq!((isa.class(), isa.is_packed()), (new, is_packed));
            assert_eq!(runtime().retain_count(object), count as u64);
        }
        release_times(object, count);
        assert_eq!((deallocs.take(), bits(slot)), ("object".into(), NIL));
    }
}

#[test]
fn nil_tagged_values_and_constants_are_not_counted() {
    let class = leak_class(Class::root("Constant".into(), Kind::Constant));
    let constant = runtime().init_constant(slot_with(0), class);
    let tagged = runtime().tag_codec().integer(7).unwrap();
    for (value, count) in [(NIL, 0), (tagged, u64::MAX), (constant, u64::MAX)] {
        release_times(runtime().retain(value), 3);
        assert_eq!(runtime().retain_count(value), count);
    }
}

#[test]
fn a_full_header_count_raises_and_changes_nothing() {
    let object = probe(Kind::Header, |_| {});
    let (slot, limit) = (weak_to(object), runtime().layout().header_count_limit);
    // A brief run skips most of the retains, by adding what they would have added.
    let (header, retains) = (object - WORD, scaled(scaled(limit as usize)));
    let before = bits(header);
    runtime().retain(object);
    let step = bits(header) - before;
    runtime().platform().write_slot(header, before + step * (limit as usize - retains));
    retain_times(object, retains - 1);
    assert!(std::panic::catch_unwind(|| runtime().retain(object)).is_err());
    assert!(std::panic::catch_unwind(|| runtime().load_weak_retained(slot)).is_err());
    assert_eq!(runtime().retain_count(object), limit);
    runtime().release(object);
    assert_eq!(loaded(slot), object);
}

#[test]
fn destructors_run_from_subclass_to_root_across_a_class_with_none() {
    thread_local!(static STEPS: RefCell<String> = const { RefCell::new(String::new()) });
    extern "C-unwind" fn note<const STEP: char>(_: Id, _: Id) -> Id {
        STEPS.with_borrow_mut(|steps| steps.push(STEP));
        NIL
    }
    let subclass = |of: usize| runtime().platform().class(of).subclass(of, "Subclass".into());
    let root = leak_class(Class { destructor: word_for(note::<'R'>), ..probe_class(Kind::Isa) });
    let middle = leak_class(subclass(root));
    let leaf = leak_class(Class { destructor: word_for(note::<'L'>), ..subclass(middle) });
    for (class, expected) in [(leaf, "dLR"), (middle, "dR")] {
        runtime().release(instance(class, |dying| _ = note::<'d'>(dying, NIL)));
        assert_eq!(STEPS.take(), expected);
    }
}
