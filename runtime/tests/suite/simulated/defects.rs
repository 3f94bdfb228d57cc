//! The planted defects whose hooks have conditions: each does what the catalogue says, and only
//! there.

use archeck_runtime::Defect::*;

use super::test_runtime::*;

fn planted(layout: Layout, defect: Defect) -> TestRuntime {
    let rt = TestRuntime::new(layout);
    rt.plant(defect);
    rt
}

#[test]
fn a_retain_without_cas_loses_one_that_preempts_it_and_still_spills() {
    let rt = planted(MODERN, RetainWithoutCas);
    let object = rt.object(Kind::Isa);
    rt.before(Store, move || _ = rt.retain(object));
    assert_eq!(rt.record(|| rt.retain(object)).steps, [Load, Store]);
    assert_eq!(rt.retain_count(object), 2);
    assert_eq!(rt.retain_count(rt.retain(rt.fill(object))), 4);
}

#[test]
fn a_spill_drops_one_or_unlocks_before_it_adds() {
    let rt = planted(MODERN, SpillDropsOne);
    assert_eq!(rt.side_count(rt.retain(rt.fill(rt.object(Kind::Isa)))), 1);
    rt.plant(SpillUnlocksEarly);
    let object = rt.fill(rt.object(Kind::Isa));
    assert!(rt.record(|| rt.retain(object)).steps.ends_with(&[Swap, Unlock, Lock, Unlock]));
}

#[test]
fn a_failed_borrow_keeps_what_it_took() {
    let rt = planted(MODERN, FailedBorrowKeepsHalf);
    let object = rt.spill_all(rt.object(Kind::Isa));
    rt.before(Swap, move || _ = rt.retain(object));
    rt.release(object);
    assert_eq!(rt.side_count(object), 0);
}

#[test]
fn only_a_borrow_that_empties_the_side_count_writes_a_stale_isa() {
    let rt = planted(CLASSIC, BorrowWritesStaleIsa);
    let object = rt.object(Kind::Isa);
    rt.retain_times(object, 6);
    let stores = [(); 7].map(|()| rt.record(|| rt.release(object)).steps.contains(&Store));
    assert_eq!(stores, [false, false, false, false, true, false, false]);
}

fn last_with_side_flag(rt: TestRuntime) -> Id {
    let object = rt.spill_all(rt.undisposed(Kind::Isa));
    rt.release_times(object, rt.retain_count(object) - 1);
    object
}

#[test]
fn a_classic_last_release_unlocks_before_its_swap_and_again_if_that_fails() {
    let rt = planted(CLASSIC, LastReleaseUnlocksTwice);
    let [first, second] = [(); 2].map(|()| last_with_side_flag(rt));
    let log = rt.record(|| rt.release(first));
    assert_eq!(log.steps, [Load, Lock, Load, Unlock, Swap, Fence, Call]);
    rt.platform().fails_swap.set(true);
    assert_eq!(catch_panic(|| rt.release(second)).unwrap(), "an unlock too many");
}

#[test]
fn any_other_release_swaps_under_its_lock() {
    let swaps_unlocked = |layout, set_up: fn(TestRuntime) -> Id| {
        let rt = TestRuntime::new(layout);
        let object = set_up(rt);
        rt.plant(LastReleaseUnlocksTwice);
        rt.record(|| rt.release(object)).steps.windows(2).any(|pair| pair == [Unlock, Swap])
    };
    assert!(!swaps_unlocked(CLASSIC, |rt| rt.spill_all(rt.object(Kind::Isa))));
    assert!(!swaps_unlocked(CLASSIC, |rt| rt.object(Kind::Table)));
    assert!(!swaps_unlocked(CLASSIC, |rt| rt.dying(Kind::Isa)));
}

#[test]
fn only_a_modern_weak_load_that_loses_while_it_spills_unlocks_twice() {
    for layout in SCHEMES {
        for is_weak in [false, true] {
            let rt = planted(layout, TryRetainUnlocksTwice);
            let object = rt.fill(rt.undisposed(Kind::Isa));
            let (slot, count) = (rt.weak_to(object), rt.retain_count(object));
            rt.before(Swap, move || rt.release_times(object, count));
            let retain = || if is_weak { rt.load_weak_retained(slot) } else { rt.retain(object) };
            assert_eq!(catch_panic(retain).is_some(), is_weak && layout.is_modern());
            assert_eq!(catch_panic(|| rt.load_weak_retained(slot)), None);
        }
    }
}

#[test]
fn a_class_change_pins_only_a_live_object_with_no_inline_count() {
    let rt = planted(MODERN, ClassChangePins);
    let objects = [rt.spill_all(rt.object(Kind::Isa)), rt.object(Kind::Isa), rt.dying(Kind::Isa)];
    objects.into_iter().for_each(|object| rt.make_raw(object));
    assert_eq!(objects.map(|object| rt.side_count(object)), [1 << 61 | 1, 0, 0]);
}

#[test]
fn stripes_locked_old_first_are_out_of_order_when_the_old_is_higher() {
    let rt = planted(MODERN, StripesLockedOldFirst);
    let [low, high] = [0, 1].map(|stripe| rt.object_on_stripe(stripe));
    let slot = rt.weak_to(low);
    let log = rt.record(|| rt.store_weak(slot, high, STORE));
    assert_eq!(log.locks, [0, 1].map(LockName::SideTable));
    assert_eq!(catch_panic(|| rt.store_weak(slot, low, STORE)).unwrap(), "a lock out of order");
}

#[test]
fn a_weak_store_accepts_a_deallocating_object() {
    let rt = planted(MODERN, WeakStoreAcceptsDeallocating);
    let dying = rt.dying(Kind::Isa);
    assert_eq!(rt.bits(rt.weak_to(dying)), dying);
}

#[test]
fn a_drain_stops_at_a_dealloc_that_opens_a_page_and_at_no_other() {
    for (late, left) in [(0, 0), (1, 0), (3, 5)] {
        let rt = planted(MODERN, DrainStopsAtNewPage);
        let pool = rt.push_pool();
        rt.autorelease(rt.object(Kind::Isa));
        rt.autorelease(rt.with_destructor(Kind::Isa, move |_| {
            (0..late).for_each(|_| _ = rt.autorelease(rt.object(Kind::Isa)));
        }));
        rt.pop_pool(pool);
        assert_eq!(rt.pools().len(), left);
    }
}

#[test]
fn the_new_policy_keeps_a_replaced_association_from_its_release() {
    let rt = planted(MODERN, AssociationReleasedByNewPolicy);
    let [owner, value] = [(); 2].map(|()| rt.object(Kind::Isa));
    rt.set_associated(owner, 1, value, RETAIN);
    rt.set_associated(owner, 1, NIL, Policy { holding: Holding::Assign, ..RETAIN });
    assert_eq!(rt.retain_count(value), 2);
}

#[test]
fn only_a_block_without_helpers_skips_its_acquire_fence() {
    let rt = planted(MODERN, PlainBlockSkipsAcquire);
    let [copy, dispose] = [(); 2].map(|()| rt.function(|_| {}));
    for helpers in [None, Some(Helpers { copy, dispose })] {
        let block = rt.copy_block(rt.literal(Kind::StackBlock, helpers));
        let steps = rt.record(|| rt.release_block(block)).steps;
        assert_eq!(steps.contains(&Fence), helpers.is_some());
    }
}

#[test]
fn a_full_repeat_count_wraps() {
    let rt = planted(MODERN, PoolRepeatCountWraps);
    let object = rt.object(Kind::Isa);
    rt.push_pool();
    rt.autorelease(object);
    // The entry follows the hot page's three header words and the boundary.
    let entry = rt.bits(rt.platform().thread_words()) + 4 * WORD;
    rt.platform().write(entry, object as u64 | 0xffff << 48);
    assert_eq!(rt.pools(), [PoolEntry::Boundary, PoolEntry::Object(object, 1 << 16)]);
    rt.autorelease(object);
    assert_eq!(rt.pools(), [PoolEntry::Boundary, PoolEntry::Object(object, 1)]);
}

#[test]
fn a_weak_move_clears_its_source_after_the_unlock() {
    let rt = planted(MODERN, WeakMoveClearsAfterUnlock);
    let (from, to) = (rt.weak_to(rt.object(Kind::Isa)), rt.words(1));
    assert!(rt.record(|| rt.move_weak(to, from)).steps.ends_with(&[Unlock, Store]));
}
