//! The order of an accessor's steps, and what `copy` is sent to.

use super::test_runtime::*;

#[test]
fn a_setter_retains_then_swaps_then_releases_and_locks_the_swap_if_atomic() {
    let (rt, [old, new]) = TestRuntime::with_objects(MODERN);
    for (atomic, swap) in [(false, &[Load, Store][..]), (true, &[Lock, Load, Store, Unlock])] {
        let (slot, setter) = (rt.words(1), Setter { atomic, copy: false });
        rt.store_strong(slot, old);
        let steps = || rt.record(|| rt.set_property(slot, new, setter)).steps;
        assert_eq!(steps(), [&[Load, Load, Swap], swap, &[Load, Swap]].concat());
        assert_eq!(steps(), [Load]);
    }
    assert_eq!([old, new].map(|object| rt.retain_count(object)), [1, 3]);
}

#[test]
fn an_atomic_getter_retains_under_the_lock_and_parks_its_result() {
    let rt = TestRuntime::new(CLASSIC);
    let (slot, object) = (rt.words(1), rt.object(Kind::Isa));
    rt.store_strong(slot, object);
    let log = rt.record(|| assert_eq!(rt.get_property(slot, 1), object));
    assert_eq!((log.steps, rt.parked()), (vec![Lock, Load, Load, Swap, Unlock], object));
}

#[test]
fn a_copying_setter_copies_even_the_value_that_it_holds() {
    let (rt, [duplicate]) = TestRuntime::with_objects(MODERN);
    let copy = rt.platform().add_function(move |_, _| duplicate);
    let (slot, original) = (rt.words(1), rt.instance(Class { copy, ..root(Kind::Isa) }));
    rt.store_strong(slot, original);
    rt.set_property(slot, original, Setter { atomic: false, copy: true });
    assert_eq!((rt.bits(slot), rt.retain_count(original)), (duplicate, 1));
}

#[test]
fn a_copy_is_a_retain_without_a_method_and_a_block_needs_none() {
    let (rt, [object]) = TestRuntime::with_objects(MODERN);
    assert_eq!([NIL, rt.tagged(), object].map(|it| rt.copy(it)), [NIL, rt.tagged(), object]);
    assert_eq!(rt.retain_count(object), 2);
    let class = Class { copy: rt.function(|_| unreachable!()), ..root(Kind::StackBlock) };
    let stack = rt.literal(Kind::StackBlock, None);
    rt.platform().write_slot(stack, rt.platform().add_class(class));
    assert_ne!(rt.copy(stack), stack);
}
