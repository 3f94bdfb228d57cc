//! Weak slots: their registrations, and each way that another thread can preempt an operation.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::test_runtime::*;

#[test]
fn a_slot_loads_its_object_until_the_last_release_and_is_zeroed_at_the_disposal() {
    for (rt, kind) in create_runtime_per_scheme_and_kind() {
        let object = rt.undisposed(kind);
        let slots = [rt.weak_to(object), rt.weak_to(object)];
        for count in 2..10 {
            assert_eq!((rt.load_weak_retained(slots[0]), rt.retain_count(object)), (object, count));
        }
        rt.release_times(object, 9);
        for _ in 0..5 {
            let count = rt.retain_count(object);
            let marks = rt.marks(|| assert_eq!(rt.load_weak_retained(slots[1]), NIL));
            assert_eq!((marks, rt.retain_count(object)), (vec![WeakLoadLosesToDealloc], count));
            rt.retain(object);
        }
        let log = rt.record(|| rt.dispose(object));
        assert_eq!((log.marks, log.orderings), (vec![WeakZeroed; 2], vec![(Store, Release); 2]));
        assert_eq!((slots.map(|slot| rt.bits(slot)), rt.is_clean()), ([NIL; 2], true));
    }
}

#[test]
fn a_deallocating_object_is_rejected_or_stored_as_nil_and_left_unflagged() {
    for (rt, kind) in create_runtime_per_scheme_and_kind() {
        let (dying, slot) = (rt.dying(kind), rt.weak_to(rt.tagged()));
        let trap = format!("{:?}", Trap::WeakToDeallocating(dying));
        assert_eq!(catch_panic(|| rt.store_weak(slot, dying, STORE)), Some(trap));
        assert_eq!((rt.store_weak(slot, dying, OR_NIL), rt.bits(slot)), (NIL, NIL));
        assert!(!rt.isa(dying).weakly_referenced() && !rt.side_entry(dying).0.weakly_referenced);
        assert!(!rt.record(|| rt.store_weak(slot, dying, OR_NIL)).steps.contains(&Swap));
    }
}

#[test]
fn an_object_is_flagged_by_its_first_weak_reference_alone() {
    let rt = TestRuntime::new(MODERN);
    for object in [rt.object(Kind::Isa), rt.object(Kind::Header), rt.heap_block()] {
        let swaps = || rt.record(|| rt.weak_to(object)).steps.contains(&Swap);
        assert_eq!([swaps(), swaps()], [true, false]);
    }
}

#[test]
fn a_slot_is_registered_to_what_it_holds_if_that_can_be_deallocated() {
    let rt = TestRuntime::new(MODERN);
    let counted = [0, 0, 1].map(|stripe| rt.object_on_stripe(stripe));
    let values = [&counted[..], &[NIL, rt.tagged(), rt.constant()]].concat();
    for (old, new) in values.iter().flat_map(|&old| values.iter().map(move |&new| (old, new))) {
        let slot = rt.weak_to(old);
        let log = rt.record(|| assert_eq!(rt.store_weak(slot, new, STORE), new));
        assert_eq!(log.orderings[0], (Load, Acquire));
        assert_eq!(rt.load_weak_retained(slot), new);
        let expected = counted.map(|object| Vec::from_iter((object == new).then_some(slot)));
        assert_eq!(counted.map(|object| rt.slots_of(object)), expected);
        rt.destroy_weak(slot);
        assert_eq!((rt.bits(slot), rt.census().weakly_referenced), (new, 0));
    }
}

#[test]
fn a_store_locks_each_stripe_once_and_the_lower_first() {
    let rt = TestRuntime::new(MODERN);
    let [low, other_low, high] = [0, 0, 1].map(|stripe| rt.object_on_stripe(stripe));
    let slot = rt.weak_to(low);
    let stores: [(_, &[u8], _); 6] = [
        (high, &[0, 1], false),
        (low, &[0, 1], false),
        (low, &[0], false),
        (other_low, &[0], true),
        (NIL, &[0], false),
        (NIL, &[], false),
    ];
    for (value, stripes, collides) in stores {
        let log = rt.record(|| rt.store_weak(slot, value, STORE));
        assert_eq!(log.locks, Vec::from_iter(stripes.iter().copied().map(LockName::SideTable)));
        assert_eq!(log.marks, Vec::from_iter(collides.then_some(StripeCollision)));
    }
}

#[test]
fn a_store_that_is_preempted_starts_again() {
    let rt = TestRuntime::new(MODERN);
    let [first, own, other] = [0, 1, 0].map(|stripe| rt.object_on_stripe(stripe));
    for old in [NIL, first] {
        let slot = rt.weak_to(old);
        rt.before(Lock, move || _ = rt.store_weak(slot, other, STORE));
        assert_eq!(rt.marks(|| rt.store_weak(slot, own, STORE)), [WeakStoreRestart]);
        assert_eq!([first, own, other].map(|it| rt.slots_of(it)), [vec![], vec![slot], vec![]]);
        rt.destroy_weak(slot);
    }
}

#[test]
fn a_store_into_an_empty_slot_acquires_a_zeroing_that_came_after_its_read() {
    let rt = TestRuntime::new(MODERN);
    let slot = rt.weak_to(NIL);
    let log = rt.record(|| rt.store_weak(slot, rt.tagged(), STORE));
    assert_eq!(log.orderings, [(Load, Acquire), (Swap, Acquire)]);
}

#[test]
fn a_load_or_destruction_that_a_teardown_preempts_never_touches_the_object() {
    let rt = TestRuntime::new(MODERN);
    let dying_object = || {
        let object = rt.object(Kind::Isa);
        let slot = rt.weak_to(object);
        rt.before(Lock, move || rt.release(object));
        slot
    };
    let slot = dying_object();
    assert_eq!(rt.marks(|| assert_eq!(rt.load_weak_retained(slot), NIL)), [WeakLoadRestart]);
    let slot = dying_object();
    assert_eq!(rt.marks(|| rt.destroy_weak(slot)), [WeakStoreRestart]);
}

#[test]
fn a_load_spills_under_the_lock_that_it_has() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let slot = rt.weak_to(rt.fill(rt.object(Kind::Isa)));
        let log = rt.record(|| rt.load_weak_retained(slot));
        assert_eq!((log.marks, log.locks.len()), (vec![Spill, SpillInWeakLoad], 1));
    }
}

#[test]
fn a_load_that_began_to_spill_can_still_lose_to_the_last_release() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let object = rt.fill(rt.undisposed(Kind::Isa));
        let (slot, count) = (rt.weak_to(object), rt.retain_count(object));
        rt.before(Swap, move || rt.release_times(object, count));
        assert_eq!((rt.load_weak_retained(slot), rt.side_count(object)), (NIL, 0));
    }
}

#[test]
fn a_plain_load_leaves_its_count_to_the_pool() {
    let rt = TestRuntime::new(MODERN);
    let (object, pool) = (rt.object(Kind::Isa), rt.push_pool());
    assert_eq!((rt.load_weak(rt.weak_to(object)), rt.retain_count(object)), (object, 2));
    rt.pop_pool(pool);
    assert_eq!(rt.retain_count(object), 1);
}

#[test]
fn a_copy_adds_a_slot_and_a_move_replaces_one() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let object = rt.object(Kind::Isa);
        for value in [NIL, rt.tagged(), object] {
            let (from, copy, moved) = (rt.weak_to(value), rt.words(1), rt.words(1));
            rt.copy_weak(copy, from);
            let log = rt.record(|| rt.move_weak(moved, from));
            assert_eq!([from, copy, moved].map(|slot| rt.bits(slot)), [NIL, value, value]);
            let expected = if value == object { vec![copy, moved] } else { vec![] };
            assert_eq!(rt.slots_of(value), expected);
            let writes = log.steps.contains(&Swap) || log.steps.contains(&Store);
            assert_eq!(writes, value != NIL);
        }
        assert_eq!(rt.retain_count(object), 1);
    }
}

#[test]
fn only_a_modern_move_keeps_a_deallocating_object() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let object = rt.undisposed(Kind::Isa);
        let (from, to) = (rt.weak_to(object), rt.words(1));
        rt.release(object);
        rt.move_weak(to, from);
        assert_eq!(rt.bits(to), if rt.layout().is_modern() { object } else { NIL });
    }
}

#[test]
fn a_move_of_a_tagged_value_takes_an_object_that_was_stored_meanwhile() {
    let rt = TestRuntime::new(MODERN);
    let (object, from, to) = (rt.object(Kind::Isa), rt.weak_to(rt.tagged()), rt.words(1));
    rt.before(Swap, move || _ = rt.store_weak(from, object, STORE));
    rt.move_weak(to, from);
    assert_eq!((rt.bits(from), rt.bits(to), rt.slots_of(object)), (NIL, object, vec![to]));
}

#[test]
fn a_slot_overwritten_directly_is_logged_unless_it_is_nil() {
    let (rt, [object]) = TestRuntime::with_objects(MODERN);
    let (slot, emptied) = (rt.weak_to(object), rt.weak_to(object));
    rt.platform().write_slot(slot, rt.tagged());
    rt.platform().write_slot(emptied, NIL);
    let warnings = rt.record(|| rt.release(object)).warnings;
    assert_eq!(warnings, [Warning::WeakSlotOverwritten { slot, object }]);
    assert_eq!(rt.bits(slot), rt.tagged());
}

#[test]
fn an_entry_grows_with_its_slots_and_goes_with_the_last() {
    for (count, growths) in [(2, 0), (3, 1), (4, 2), (7, 3)] {
        let (rt, mut slots) = (TestRuntime::new(MODERN), Vec::new());
        let object = rt.object(Kind::Isa);
        let marks = rt.marks(|| slots.extend((0..count).map(|_| rt.weak_to(object))));
        assert_eq!(marks, vec![WeakEntryGrowth; growths]);
        while !slots.is_empty() {
            assert_eq!(rt.slots_of(object), slots);
            rt.destroy_weak(slots.remove(0));
        }
        assert!(!rt.tables_mention(object));
    }
}

#[test]
fn a_table_marks_each_doubling_and_halving() {
    let rt = TestRuntime::new(Layout { stripes: 1, ..MODERN });
    let slots = [(); 7].map(|()| rt.words(1));
    let grows = slots.map(|slot| {
        let marks = rt.marks(|| rt.store_weak(slot, rt.object(Kind::Isa), STORE));
        marks.contains(&WeakTableGrowth)
    });
    assert_eq!(grows, [false, true, false, true, false, false, true]);
    let shrinks = slots.map(|slot| rt.marks(|| rt.destroy_weak(slot)) == [WeakTableShrink]);
    assert_eq!(shrinks, [false, false, true, false, true, true, false]);
}

#[test]
fn a_probe_is_marked_when_two_objects_share_a_bucket() {
    let rt = TestRuntime::new(Layout { stripes: 1, ..MODERN });
    assert_eq!(rt.marks(|| rt.weak_to(rt.object(Kind::Isa))), []);
    let probes = [(); 16].map(|()| {
        let slot = rt.words(1);
        let marks = rt.marks(|| rt.store_weak(slot, rt.object(Kind::Isa), STORE));
        rt.destroy_weak(slot);
        marks.contains(&WeakProbe)
    });
    assert!(probes.contains(&true) && probes.contains(&false));
}
