use crate::*;

#[test]
fn a_dealloc_before_the_last_release_is_the_runtimes_fault() {
    let (mut history, [object]) = History::with_objects(CLASSIC);
    history.retain(object).call(Call::Release(object));
    let allowed = history.expect_divergence(dealloc_of(object));
    assert_eq!(allowed, [Behaviour::Event(Event::Return(NIL))]);
}

#[test]
fn a_wrong_count_is_reported_with_the_expected_one() {
    let (mut history, [object]) = History::with_objects(CLASSIC);
    history.retain(object).call(Call::RetainCount(object));
    let allowed = history.expect_divergence(Event::Return(Value::Bits(3)));
    assert_eq!(allowed, [Behaviour::Event(Event::Return(Value::Bits(2)))]);
}

#[test]
fn a_dying_object_still_counts_only_in_the_classic_scheme() {
    for (profile, count) in [(CLASSIC, 2), (MODERN, 0)] {
        let (mut history, [object]) = History::with_objects(profile);
        history.call(Call::Release(object)).enter_dealloc(object);
        history.retain(object).expect_count(object, count).release(object);
        let fault = history.call(Call::Release(object)).expect_fault(Event::Return(NIL));
        assert_eq!(fault, FaultKind::OverRelease);
    }
}

#[test]
fn a_use_after_free_is_blamed_on_whoever_supplied_the_pointer() {
    let (mut history, [freed, live]) = History::with_objects(MODERN);
    history.call(Call::Release(freed)).run_dealloc(freed).returns(NIL);
    let touched = RuntimeFault::TouchedDead(id(freed));
    assert_eq!(history.call(Call::Retain(live)).blame(touched), None);
    history.returns(live);
    assert_eq!(history.call(Call::Release(freed)).blame(touched), Some(FaultKind::OverRelease));
}

#[test]
fn a_wild_pointer_can_be_stored_but_not_used() {
    let mut history = History::new(MODERN);
    history.emit(Event::Write(global(0), Value::Wild)).emit(Event::Read(global(0), Value::Wild));
    assert_eq!(history.expect_fault(Event::Use(Value::Wild)), FaultKind::WildPointer);
}

#[test]
fn a_full_header_count_raises_and_changes_nothing() {
    let mut history = History::new(Profile { header_count_limit: 2, ..MODERN });
    let object = history.make(Made::Instance(Counting::Header));
    history.retain(object).call(set(object, true)).emit(Event::Raised);
    history.emit(Event::Read(global(0), NIL)).expect_count(object, 2);
    history.call(Call::Retain(object)).expect_divergence(Event::Return(object));
}

#[test]
fn a_heap_block_with_a_saturated_count_is_never_freed() {
    let mut history = History::new(MODERN);
    let (literal, to) = (history.make(Made::StackBlock), history.new_id());
    let block = Value::Object(to);
    history.call(Call::CopyBlock(literal));
    history.emit(Event::Enter(Callback::CopyHelper { to, from: id(literal) }));
    history.emit(Event::Leave(NIL)).returns(block).expect_count(block, 1);
    (0..32766).for_each(|_| _ = history.retain(block));
    (0..40_000).for_each(|_| _ = history.release(block));
    assert_eq!(history.judge.count(to), Some(CountRange { least: 32767, most: 32767 }));
}

#[test]
fn a_promoted_cell_is_held_by_its_block_and_its_scope() {
    let mut history = History::new(MODERN);
    let (cell, to) = (id(history.make(Made::StackCell)), history.new_id());
    history.emit(Event::Forwarded { cell, to: cell }).call(Call::RetainCell(cell));
    history.emit(Event::Enter(Callback::CopyHelper { to, from: cell })).emit(Event::Leave(NIL));
    history.returns(Value::Object(to)).emit(Event::Forwarded { cell, to });
    history.call(Call::ReleaseCell(cell)).returns(NIL).call(Call::ReleaseCell(to));
    history.emit(Event::Enter(Callback::DisposeHelper(to))).emit(Event::Leave(NIL));
    history.emit(Event::Freed(to)).returns(NIL);
    assert!(!history.judge.has_counted_survivors());
}

#[test]
fn survivors_include_what_a_tagged_value_holds() {
    let mut history = History::new(MODERN);
    let (tagged, value) = (Value::Bits(7), history.new_object());
    history.call(associate(tagged, 3, value)).returns(NIL).release(value);
    let survivors = history.judge.survivors();
    let counts: Vec<_> = survivors.iter().map(|it| (it.value, it.count)).collect();
    assert_eq!(counts, [(tagged, None), (Value::Object(GLOBALS), None), (value, Some(1))]);
    let held = Association { key: 3, value, holding: Holding::Retain, atomic: true };
    assert_eq!(survivors[0].associations, [held]);
}
