//! Each of these would run for hours if an event took time proportional to the size of the state.

use crate::*;

#[test]
fn a_chain_of_100_000_links_dies_while_another_call_is_pending() {
    let mut history = History::new(MODERN);
    let links: Vec<_> = (0..100_000).map(|_| history.new_object()).collect();
    history.on(1).call(Call::Retain(NIL)).on(0);
    for &link in &links {
        history.call(Call::Release(link)).enter_dealloc(link);
    }
    for &link in links.iter().rev() {
        history.dispose(link).free(link).returns(NIL);
    }
    assert!(!history.judge.has_counted_survivors());
}

#[test]
fn a_large_pool_drains_while_another_thread_counts_the_same_object() {
    let (mut history, [object]) = History::with_objects(CLASSIC);
    history.push(1);
    (0..100_000).for_each(|_| _ = history.retain(object).autorelease(object));
    history.retain(object).call(Call::PopPool { pool: 1 }).on(1);
    (0..100_000).for_each(|_| _ = history.retain(object).release(object));
    history.on(0).returns(NIL).expect_count(object, 2);
}

#[test]
fn five_overlapping_atomic_setters_may_finish_in_any_order() {
    for winner in 0..5 {
        let mut history = History::new(MODERN);
        let values = [(); 5].map(|()| history.new_object());
        (1..).zip(values).for_each(|(thread, value)| _ = history.on(thread).call(set(value, true)));
        (1..=5).for_each(|thread| _ = history.on(thread).returns(NIL));
        history.emit(Event::Read(global(0), values[winner]));
        for (index, value) in values.into_iter().enumerate() {
            history.expect_count(value, 1 + u64::from(index == winner));
        }
        assert_eq!(history.judge.suspicion(), None);
    }
}
