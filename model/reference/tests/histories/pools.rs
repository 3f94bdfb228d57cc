use crate::*;

/// Autoreleases `a`, `b` and `a` again in a new pool, and starts to pop it.
fn start_drain(profile: Profile) -> (History, Value, Value) {
    let (mut history, [a, b]) = History::with_objects(profile);
    history.push(1).retain(a).autorelease(a).autorelease(b).autorelease(a);
    history.call(Call::PopPool { pool: 1 });
    (history, a, b)
}

#[test]
fn coalescing_moves_an_entry_to_the_top() {
    let (mut history, a, b) = start_drain(CLASSIC);
    history.run_dealloc(b).run_dealloc(a).returns(NIL);
    let (mut history, a, b) = start_drain(MODERN);
    history.run_dealloc(a).run_dealloc(b).returns(NIL);
}

#[test]
fn coalescing_never_leaves_the_top_page() {
    let (mut history, a, b) = start_drain(Profile { pool_page_entries: 2, ..MODERN });
    history.run_dealloc(b).run_dealloc(a).returns(NIL);
}

#[test]
fn a_pop_drains_what_a_dealloc_autoreleases() {
    let (mut history, [first, late]) = History::with_objects(MODERN);
    history.push(1).autorelease(first).call(Call::PopPool { pool: 1 });
    history.enter_dealloc(first).autorelease(late).dispose(first).free(first);
    assert_eq!(history.expect_divergence(Event::Return(NIL)), [Behaviour::Event(dealloc_of(late))]);
}

#[test]
fn a_claim_hits_only_at_its_own_site() {
    for (site, count) in [(1, 1), (2, 2)] {
        let (mut history, [value]) = History::with_objects(MODERN);
        history.call(Call::AutoreleaseReturn { value, site: 1 }).returns(value);
        history.call(Call::RetainReturned { value, site }).returns(value);
        history.expect_count(value, count);
    }
}

#[test]
fn an_unclaimed_value_dies_with_its_thread() {
    let (mut history, [value]) = History::with_objects(MODERN);
    history.call(Call::AutoreleaseReturn { value, site: 1 }).returns(value);
    history.call(Call::ExitThread).run_dealloc(value).returns(NIL);
}

fn create_stale_token() -> History {
    let mut history = History::new(MODERN);
    history.push(1).push(2).push(3).call(Call::PopPool { pool: 2 }).returns(NIL);
    history
}

#[test]
fn a_stale_token_must_be_trapped() {
    let mut history = create_stale_token();
    history.call(Call::PopPool { pool: 3 });
    assert_eq!(history.blame(RuntimeFault::TrappedPoolPop), Some(FaultKind::BadPoolPop));
    let allowed = history.expect_divergence(Event::Return(NIL));
    assert_eq!(allowed, [Behaviour::Fault(RuntimeFault::TrappedPoolPop)]);
}

#[test]
fn a_stale_token_may_match_the_pool_now_at_its_index() {
    let mut history = create_stale_token();
    history.push(4).call(Call::PopPool { pool: 2 });
    assert_eq!(history.expect_fault(Event::Return(NIL)), FaultKind::BadPoolPop);
}

#[test]
fn trapping_a_good_token_is_the_runtimes_fault() {
    let mut history = create_stale_token();
    assert_eq!(history.call(Call::PopPool { pool: 1 }).blame(RuntimeFault::TrappedPoolPop), None);
}

#[test]
fn a_freed_object_in_a_pool_explains_a_drain_in_the_wrong_order() {
    let (mut history, [freed, middle, last]) = History::with_objects(MODERN);
    history.push(1).autorelease(freed).call(Call::Release(freed)).run_dealloc(freed).returns(NIL);
    history.autorelease(middle).autorelease(last).call(Call::PopPool { pool: 1 }).run_dealloc(last);
    assert_eq!(history.blame(RuntimeFault::TouchedDead(id(last))), Some(FaultKind::OverRelease));
}
