use crate::*;

/// An object that a weak global refers to, just inside its dealloc.
fn start_dealloc(profile: Profile) -> (History, Value) {
    let (mut history, [object]) = History::with_objects(profile);
    history.call(store_weak(global(0), object)).returns(object);
    history.call(Call::Release(object)).enter_dealloc(object);
    (history, object)
}

#[test]
fn a_weak_load_of_a_dying_object_gives_nil() {
    let (mut history, object) = start_dealloc(MODERN);
    let allowed =
        history.call(Call::LoadWeakRetained(global(0))).expect_divergence(Event::Return(object));
    assert_eq!(allowed, [Behaviour::Event(Event::Return(NIL))]);
}

#[test]
fn a_weak_slot_left_dangling_is_the_runtimes_fault() {
    let (mut history, object) = start_dealloc(CLASSIC);
    history.dispose(object).free(object).returns(NIL).call(Call::LoadWeakRetained(global(0)));
    assert_eq!(history.blame(RuntimeFault::TouchedDead(id(object))), None);
}

#[test]
fn a_weak_store_of_a_dying_object_must_be_trapped_unless_it_may_give_nil() {
    let (mut history, value) = start_dealloc(MODERN);
    let store_or_nil = Call::StoreWeak { slot: global(1), value, fresh: true, or_nil: true };
    history.call(store_or_nil).returns(NIL).call(store_weak(global(1), value));
    assert_eq!(history.blame(RuntimeFault::TrappedWeakStore), Some(FaultKind::WeakToDeallocating));
    history.expect_divergence(Event::Return(NIL));
}

#[test]
fn a_slot_that_ends_while_registered_faults_when_it_is_zeroed() {
    let (mut history, object) = start_dealloc(MODERN);
    history.emit(Event::ScopeEnded(GLOBALS)).dispose(object);
    assert_eq!(history.blame(RuntimeFault::TouchedDead(GLOBALS)), Some(FaultKind::UseAfterFree));
}

/// An owner with two associated values that nothing else holds, as it is disposed of.
pub fn start_owner_disposal(profile: Profile) -> (History, [Value; 3]) {
    let (mut history, [owner, first, second]) = History::with_objects(profile);
    history.call(associate(owner, 2, second)).returns(NIL).release(second);
    history.call(associate(owner, 1, first)).returns(NIL).release(first);
    history.call(Call::Release(owner)).enter_dealloc(owner);
    history.call(Call::Dispose { object: id(owner), destructors: 1 });
    (history, [owner, first, second])
}

pub fn destructor_of(owner: Value) -> Event {
    Event::Enter(Callback::Destruct { object: id(owner), remaining: 0 })
}

#[test]
fn destructors_come_before_associations() {
    let (mut history, [owner, first, _]) = start_owner_disposal(MODERN);
    let allowed = history.expect_divergence(dealloc_of(first));
    assert_eq!(allowed, [Behaviour::Event(destructor_of(owner))]);
}

#[test]
fn associations_are_released_in_key_order_until_none_is_left() {
    let (mut history, [owner, first, second]) = start_owner_disposal(MODERN);
    history.emit(destructor_of(owner)).emit(Event::Leave(NIL));
    let late = history.enter_dealloc(first).new_object();
    history.call(associate(owner, 0, late)).returns(NIL).release(late).dispose(first).free(first);
    history.run_dealloc(second).run_dealloc(late).free(owner).returns(NIL);
}
