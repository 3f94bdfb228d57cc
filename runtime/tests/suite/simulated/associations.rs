//! Associations: who holds a count, and what happens inside and outside their lock.

use super::test_runtime::*;

#[test]
fn a_getter_retains_under_the_lock_only_what_is_owned_atomically() {
    for holding in [Holding::Assign, Holding::Retain, Holding::Copy] {
        for atomic in [false, true] {
            let (rt, [owner, value]) = TestRuntime::with_objects(MODERN);
            rt.set_associated(owner, 1, value, Policy { holding, atomic });
            let owns = holding != Holding::Assign;
            assert_eq!(rt.get_associated(owner, 1), value);
            assert_eq!(rt.pools().len(), usize::from(owns && atomic));
            rt.exit_thread();
            assert_eq!(rt.retain_count(value), 1 + u64::from(owns));
            let log = rt.record(|| assert_eq!(rt.get_associated_retained(owner, 1), value));
            assert_eq!(log.steps, [Lock, Load, Swap, Unlock]);
            rt.remove_associations(owner);
            assert_eq!((rt.retain_count(value), rt.get_associated(owner, 1)), (2, NIL));
        }
    }
}

#[test]
fn an_owner_is_flagged_once_and_only_by_a_value() {
    let rt = TestRuntime::new(MODERN);
    for owner in [rt.object(Kind::Isa), rt.heap_block()] {
        let flags = |value| rt.record(|| rt.set_associated(owner, 1, value, RETAIN)).steps;
        let swaps = [NIL, rt.tagged(), rt.tagged()].map(|value| flags(value).contains(&Swap));
        assert_eq!(swaps, [false, true, false]);
    }
}

#[test]
fn a_tagged_owner_has_associations_and_nil_has_none() {
    let (rt, [value]) = TestRuntime::with_objects(MODERN);
    [NIL, rt.tagged()].into_iter().for_each(|owner| rt.set_associated(owner, 1, value, RETAIN));
    assert_eq!([NIL, rt.tagged()].map(|owner| rt.get_associated(owner, 1)), [NIL, value]);
    assert_eq!(rt.retain_count(value), 2);
}

#[test]
fn a_displaced_value_is_released_by_its_own_policy_once_it_has_unlocked() {
    let rt = TestRuntime::new(MODERN);
    let (owner, value) = (rt.tagged(), rt.object(Kind::Isa));
    let assign = Policy { holding: Holding::Assign, ..RETAIN };
    assert_eq!(rt.marks(|| rt.set_associated(owner, 1, value, RETAIN)), []);
    let log = rt.record(|| rt.set_associated(owner, 1, NIL, assign));
    assert_eq!((log.marks, log.steps), (vec![AssociationReplaced], vec![Lock, Unlock, Load, Swap]));
    assert!(!rt.tables_mention(owner));
}

#[test]
fn a_deallocating_owner_is_emptied_again_for_as_long_as_its_values_refill_it() {
    let (rt, [owner]) = TestRuntime::with_objects(MODERN);
    let value = rt.with_destructor(Kind::Isa, move |_| {
        rt.set_associated(owner, 2, rt.tagged(), RETAIN);
    });
    rt.set_associated(owner, 1, value, RETAIN);
    rt.release(value);
    assert_eq!(rt.marks(|| rt.release(owner)), [AssociatedWhileDying]);
    assert!(rt.is_clean());
}
