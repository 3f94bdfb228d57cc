use crate::teardown::{destructor_of, start_owner_disposal};
use crate::*;

const CONTRACT: Profile = Profile { frees_observed: true, ..Profile::arc_contract() };

/// A returned value has been claimed, and its one certain count is being released.
fn release_claimed_value() -> (History, Value) {
    let (mut history, [value]) = History::with_objects(CONTRACT);
    history.push(1).call(Call::AutoreleaseReturn { value, site: 1 }).returns(value);
    history.call(Call::RetainReturned { value, site: 1 }).returns(value).call(Call::Release(value));
    (history, value)
}

#[test]
fn a_handshake_may_hit_or_miss() {
    let (mut history, value) = release_claimed_value();
    history.run_dealloc(value).returns(NIL).call(Call::PopPool { pool: 1 }).returns(NIL);
    let (mut history, value) = release_claimed_value();
    history.returns(NIL).call(Call::PopPool { pool: 1 }).run_dealloc(value).returns(NIL);
}

#[test]
fn a_handshake_that_missed_must_still_release() {
    let (mut history, _) = release_claimed_value();
    history.returns(NIL).call(Call::PopPool { pool: 1 }).expect_divergence(Event::Return(NIL));
}

#[test]
fn a_thousand_open_handshakes_stay_within_the_state_limit() {
    let mut history = History::new(CONTRACT);
    for _ in 0..1000 {
        let value = history.new_object();
        history.call(Call::AutoreleaseReturn { value, site: 1 }).returns(value);
        history.call(Call::RetainReturned { value, site: 1 }).returns(value);
    }
    let last = ObjectId { thread: 0, serial: 1000 };
    assert_eq!(history.judge.count(last), Some(CountRange { least: 1, most: 2 }));
}

#[test]
fn associations_may_be_released_in_any_order_and_before_the_destructors() {
    let (mut history, [owner, first, second]) = start_owner_disposal(CONTRACT);
    history.run_dealloc(second).run_dealloc(first);
    history.emit(destructor_of(owner)).emit(Event::Leave(NIL)).free(owner).returns(NIL);
}

#[test]
fn a_pool_may_drain_in_any_order() {
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let mut history = History::new(CONTRACT);
        let objects = [history.new_object(), history.new_object(), history.new_object()];
        history.push(1);
        objects.iter().for_each(|&object| _ = history.autorelease(object));
        history.call(Call::PopPool { pool: 1 });
        order.iter().for_each(|&next| _ = history.run_dealloc(objects[next]));
        history.returns(NIL);
    }
}

#[test]
fn an_over_release_in_a_pool_is_the_programs_whatever_dies_before_it() {
    let (mut history, [a, b]) = History::with_objects(CONTRACT);
    history.push(1).autorelease(a).autorelease(a).autorelease(b).call(Call::PopPool { pool: 1 });
    history.run_dealloc(b).run_dealloc(a);
    assert_eq!(history.expect_fault(Event::Return(NIL)), FaultKind::OverRelease);
}

#[test]
fn a_loose_drain_must_still_release_everything() {
    let (mut history, [a, b]) = History::with_objects(CONTRACT);
    history.push(1).autorelease(a).autorelease(b).call(Call::PopPool { pool: 1 });
    assert_eq!(history.run_dealloc(a).expect_divergence(Event::Return(NIL)).len(), 1);
}

#[test]
fn a_thread_may_exit_without_draining() {
    let (mut history, [object]) = History::with_objects(Profile { exit_drains: false, ..CONTRACT });
    history.autorelease(object).call(Call::ExitThread).returns(NIL).expect_count(object, 1);
}

#[test]
fn an_unseen_free_still_ends_the_object() {
    let (mut history, [object]) = History::with_objects(Profile::arc_contract());
    history.call(Call::Release(object)).enter_dealloc(object);
    history.call(store_weak(global(0), object)).returns(NIL).dispose(object).returns(NIL);
    assert_eq!(history.expect_fault(Event::Use(object)), FaultKind::UseAfterFree);
}

#[test]
fn an_atomic_getters_result_must_outlive_a_setter() {
    let (mut history, [old]) = History::with_objects(CONTRACT);
    history.emit(Event::Write(global(0), old));
    history.on(1).call(Call::GetProperty { slot: global(0), site: 1 }).returns(old);
    history.on(2).call(set(NIL, true)).expect_divergence(dealloc_of(old));
}
