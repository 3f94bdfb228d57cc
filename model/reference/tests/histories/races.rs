use crate::*;

/// Threads 1 and 2 are inside setters of a slot that holds the only count of `old`. Both have
/// replaced it, and thread 1 has deallocated it.
fn race_setters(atomic: bool) -> (History, Value) {
    let (mut history, [old, a, b]) = History::with_objects(MODERN);
    history.emit(Event::Write(global(0), old));
    history.on(2).call(set(b, atomic)).on(1).call(set(a, atomic)).run_dealloc(old).returns(NIL);
    history.on(2);
    (history, old)
}

#[test]
fn two_nonatomic_setters_can_release_one_value_twice() {
    let (mut history, old) = race_setters(false);
    assert_eq!(history.blame(RuntimeFault::TouchedDead(id(old))), Some(FaultKind::OverRelease));
}

#[test]
fn two_atomic_setters_cannot() {
    let (mut history, old) = race_setters(true);
    assert_eq!(history.blame(RuntimeFault::TouchedDead(id(old))), None);
}

#[test]
fn overlap_alone_is_not_a_fault() {
    let (mut history, _) = race_setters(false);
    assert_eq!(history.returns(NIL).judge.finish(), Ok(()));
    assert_eq!(history.judge.suspicion().map(|it| it.kind), Some(FaultKind::OverRelease));
}

#[test]
fn a_fault_that_may_have_happened_explains_whatever_follows() {
    let (mut history, _) = race_setters(false);
    history.returns(NIL).call(Call::Retain(NIL));
    assert_eq!(history.expect_fault(Event::Return(Value::Wild)), FaultKind::OverRelease);
}

/// Thread 1 is inside the last release, and thread 2 inside a weak load.
fn race_load_with_last_release() -> (History, Value) {
    let (mut history, [object]) = History::with_objects(MODERN);
    history.call(store_weak(global(0), object)).returns(object);
    history.on(1).call(Call::Release(object)).on(2).call(Call::LoadWeakRetained(global(0)));
    (history, object)
}

#[test]
fn a_weak_load_either_wins_or_loses_against_the_last_release() {
    let (mut history, object) = race_load_with_last_release();
    history.returns(object).on(1).returns(NIL).expect_count(object, 1);
    let (mut history, object) = race_load_with_last_release();
    history.returns(NIL).on(1).run_dealloc(object).returns(NIL);
}

#[test]
fn a_weak_load_cannot_both_win_and_lose() {
    let (mut history, object) = race_load_with_last_release();
    history.returns(object).on(1).expect_divergence(dealloc_of(object));
    let (mut history, _) = race_load_with_last_release();
    history.returns(NIL).on(1).expect_divergence(Event::Return(NIL));
}

#[test]
fn a_copy_of_a_weak_slot_can_make_the_last_release() {
    let (mut history, [object]) = History::with_objects(MODERN);
    history.call(store_weak(global(0), object)).returns(object);
    history.on(1).call(Call::CopyWeak { to: global(1), from: global(0) });
    history.on(0).release(object).on(1).run_dealloc(object).returns(NIL);
    assert_eq!(history.judge.suspicion(), None);
}

#[test]
fn a_weak_store_whose_object_dies_meanwhile_is_the_programs_fault() {
    let (mut history, [object]) = History::with_objects(MODERN);
    history.on(1).call(store_weak(global(0), object));
    history.on(0).call(Call::Release(object)).run_dealloc(object).returns(NIL);
    let blame = history.on(1).blame(RuntimeFault::TouchedDead(id(object)));
    assert_eq!(blame, Some(FaultKind::UseAfterFree));
}

#[test]
fn counting_an_object_that_is_being_freed_is_the_programs_fault() {
    let mut history = History::new(MODERN);
    let object = history.make(Made::Instance(Counting::Table));
    history.on(1).call(Call::Release(object)).enter_dealloc(object).dispose(object);
    // With its side-table entry erased, the object looks new, and dies again.
    history.on(0).retain(object).call(Call::Release(object));
    assert_eq!(history.expect_fault(dealloc_of(object)), FaultKind::OverRelease);
}

#[test]
fn a_count_may_include_a_pending_retain_but_not_then_lose_it() {
    let (mut history, [object]) = History::with_objects(CLASSIC);
    history.on(1).call(Call::Retain(object)).on(0).expect_count(object, 1).expect_count(object, 2);
    history.call(Call::RetainCount(object)).expect_divergence(Event::Return(Value::Bits(1)));
}

#[test]
fn a_memoized_history_still_diverges_on_a_different_last_event() {
    let object = Value::Object(ObjectId { thread: 0, serial: 0 });
    let mut judge = Judge::new(MODERN);
    let mut fingerprints = Vec::new();
    for count in [2; 20].into_iter().chain([3]) {
        judge.restart();
        judge.observe(0, Event::Made(id(object), Made::Instance(Counting::Isa))).unwrap();
        judge.observe(1, Event::Call(Call::Retain(object))).unwrap();
        judge.observe(2, Event::Call(Call::RetainCount(object))).unwrap();
        fingerprints.push([judge.fingerprint(&[]), judge.fingerprint(&[0, 2, 1])]);
        assert_eq!(judge.observe(2, Event::Return(Value::Bits(count))).is_ok(), count == 2);
    }
    assert!(fingerprints.iter().all(|it| *it == fingerprints[0]));
}

#[test]
fn a_fingerprint_ignores_the_order_of_independent_events_and_follows_a_renaming() {
    let pending = |first: ThreadId, second: ThreadId, memoizing| {
        let mut judge = Judge::new(MODERN).memoizing(memoizing);
        judge.observe(first, Event::Call(Call::Retain(Value::Bits(first.into())))).unwrap();
        judge.observe(second, Event::Call(Call::Retain(Value::Bits(second.into())))).unwrap();
        judge
    };
    assert_eq!(pending(1, 2, true).fingerprint(&[]), pending(2, 1, false).fingerprint(&[]));
    assert_ne!(pending(1, 2, true).fingerprint(&[]), pending(1, 2, true).fingerprint(&[0, 2, 1]));

    let [mut one, mut two] = [1, 2].map(|thread| {
        let mut history = History::new(MODERN);
        history.on(thread).call(Call::ExitThread);
        history.judge
    });
    assert_ne!(one.fingerprint(&[]), two.fingerprint(&[]));
    assert_eq!(one.fingerprint(&[]), two.fingerprint(&[0, 2, 1]));
}
