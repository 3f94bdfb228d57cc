//! Pages of four entries, tokens, coalescing and the handshake.

use archeck_runtime::PoolEntry::{Boundary, Object};

use super::test_runtime::*;

const SITE: usize = 0x1000;

fn pool_new(rt: TestRuntime, count: usize) -> Vec<Id> {
    (0..count).map(|_| rt.autorelease(rt.object(Kind::Isa))).collect()
}

fn is_refused(rt: TestRuntime, token: usize) -> bool {
    catch_panic(|| rt.pop_pool(token)) == Some(format!("{:?}", Trap::BadPoolPop(token)))
}

#[test]
fn a_page_holds_three_words_and_its_entries_padded_to_the_alignment() {
    for (pool_page_entries, words) in [(4, 8), (5, 8), (505, 508)] {
        let rt = TestRuntime::new(Layout { pool_page_entries, ..MODERN });
        pool_new(rt, 1);
        assert_eq!(rt.allocated(Purpose::PoolPage), [words * WORD]);
    }
}

#[test]
fn entries_cross_pages_and_an_exiting_thread_leaves_nothing() {
    for rt in SCHEMES.map(TestRuntime::new) {
        for _ in 0..2 {
            assert_eq!(rt.marks(|| rt.push_pool()), [PoolPlaceholder]);
            assert_eq!((rt.pools(), rt.is_clean()), (vec![Boundary], true));
            let mut entries = vec![Boundary];
            for position in 1..10 {
                let marks = rt.marks(|| entries.push(Object(pool_new(rt, 1)[0], 1)));
                assert_eq!(marks, Vec::from_iter((position % 4 == 0).then_some(PageCrossing)));
            }
            assert_eq!(rt.pools(), entries);
            assert_eq!(rt.newest_pool_entries(3), (7, entries[7..].to_vec()));
            rt.exit_thread();
            assert!(rt.is_clean());
        }
    }
}

#[test]
fn an_autorelease_with_no_pool_is_marked_and_outlives_later_pools() {
    let rt = TestRuntime::new(MODERN);
    assert_eq!(rt.marks(|| pool_new(rt, 2)), [NoPool]);
    assert_eq!(rt.marks(|| rt.pop_pool(rt.push_pool())), []);
    assert_eq!(rt.pools().len(), 2);
}

#[test]
fn a_pop_keeps_one_spare_page_if_the_hot_one_is_half_full() {
    for (below, pages) in [(0, 1), (1, 1), (2, 2), (4, 2), (5, 2), (6, 3)] {
        let rt = TestRuntime::new(MODERN);
        pool_new(rt, below);
        let pool = rt.push_pool();
        pool_new(rt, 12);
        rt.pop_pool(pool);
        assert_eq!(rt.allocated(Purpose::PoolPage).len(), pages);
        let reuses = rt.marks(|| pool_new(rt, 4)).contains(&SparePageReused);
        assert_eq!(reuses, matches!(below, 2 | 4 | 6));
        rt.exit_thread();
        assert!(rt.is_clean());
    }
}

#[test]
fn a_token_is_valid_only_while_its_pool_is_open() {
    let rt = TestRuntime::new(MODERN);
    let placeholder = rt.push_pool();
    rt.pop_pool(placeholder);
    assert!(is_refused(rt, placeholder));
    let [outer, inner] = [rt.push_pool(), rt.push_pool()];
    pool_new(rt, 6);
    assert!([0, inner + 1, inner + 2, inner + 100].into_iter().all(|token| is_refused(rt, token)));
    rt.pop_pool(inner);
    assert!(is_refused(rt, inner));
    rt.pop_pool(outer);
    assert!(rt.allocated(Purpose::Instance).is_empty());
}

#[test]
fn a_token_is_valid_only_on_its_own_thread() {
    let rt = TestRuntime::new(MODERN);
    let other_tokens = [(); 3].map(|()| rt.push_pool());
    rt.platform().start_thread();
    (0..100).for_each(|_| _ = rt.push_pool());
    assert!(is_refused(rt, other_tokens[1]) && is_refused(rt, other_tokens[2]));
}

#[test]
fn only_the_modern_scheme_coalesces_an_autorelease_to_one_of_the_top_four_entries() {
    for layout in SCHEMES {
        for above in 0..6 {
            let rt = TestRuntime::new(Layout { pool_page_entries: 16, ..layout });
            rt.push_pool();
            let object = pool_new(rt, 1 + above)[0];
            let coalesces = layout.is_modern() && above < 4;
            let marks = rt.marks(|| rt.autorelease(rt.retain(object)));
            assert_eq!(marks, Vec::from_iter(coalesces.then_some(Coalesced)));
            assert_eq!(rt.pools().last(), Some(&Object(object, 1 + usize::from(coalesces))));
            rt.exit_thread();
            assert!(rt.is_clean());
        }
    }
}

#[test]
fn an_entry_is_not_coalesced_across_a_boundary_or_at_the_start_of_its_page() {
    let rt = TestRuntime::new(MODERN);
    let object = pool_new(rt, 1)[0];
    rt.autorelease(rt.retain(object));
    rt.push_pool();
    rt.autorelease(rt.retain(object));
    assert_eq!(rt.pools(), [Object(object, 1), Object(object, 1), Boundary, Object(object, 1)]);
}

#[test]
fn objects_whose_addresses_share_their_low_bits_are_coalesced_only_to_their_own_entries() {
    let rt = TestRuntime::new(Layout::ARM64E);
    rt.push_pool();
    let [a, b, c, d] = [3, 4, 5, 6].map(|high| {
        rt.platform().next_address.set(high << 32 | 0x100);
        pool_new(rt, 1)[0]
    });
    rt.autorelease(rt.retain(b));
    assert_eq!(rt.pools()[1..], [Object(a, 1), Object(c, 1), Object(d, 1), Object(b, 2)]);
}

#[test]
fn a_classic_entry_is_all_address() {
    let rt = TestRuntime::new(CLASSIC);
    rt.push_pool();
    let wild = rt.autorelease(1 << 50);
    assert_eq!(rt.pools(), [Boundary, Object(wild, 1)]);
}

#[test]
fn a_coalesced_entry_releases_its_inline_counts_in_one_step() {
    let rt = TestRuntime::new(Layout::ARM64E);
    let (object, pool) = (rt.object(Kind::Isa), rt.push_pool());
    (0..10).for_each(|_| _ = rt.autorelease(rt.retain(object)));
    assert_eq!(rt.record(|| rt.pop_pool(pool)).steps, [Load, Swap, Load, Swap]);
    assert_eq!(rt.retain_count(object), 1);
}

#[test]
fn a_coalesced_entry_releases_every_kind_of_count_to_its_end() {
    for kind in INSTANCES {
        let rt = TestRuntime::new(MODERN);
        rt.push_pool();
        let object = rt.autorelease(rt.object(kind));
        (0..10).for_each(|_| _ = rt.autorelease(rt.retain(object)));
        rt.exit_thread();
        assert!(rt.is_clean());
    }
}

#[test]
fn a_pool_takes_only_objects_and_in_the_modern_scheme_only_live_ones() {
    for rt in SCHEMES.map(TestRuntime::new) {
        let dying = rt.dying(Kind::Isa);
        [NIL, rt.tagged(), dying].into_iter().for_each(|it| assert_eq!(rt.autorelease(it), it));
        let is_pooled = !rt.layout().is_modern();
        assert_eq!(rt.pools(), Vec::from_iter(is_pooled.then_some(Object(dying, 1))));
    }
}

#[test]
fn a_claim_takes_only_the_value_that_was_parked_for_its_site() {
    let (rt, [object, other]) = TestRuntime::with_objects(MODERN);
    rt.push_pool();
    assert_eq!(rt.retain_autorelease_return(object, SITE), object);
    assert_eq!(rt.marks(|| rt.claim_returned(NIL, SITE)), []);
    assert_eq!(rt.marks(|| rt.claim_returned(other, SITE)), [HandshakeMiss]);
    assert_eq!(rt.marks(|| rt.claim_returned(object, SITE + 1)), [HandshakeMiss]);
    let marks = rt.marks(|| assert_eq!(rt.claim_returned(object, SITE), object));
    assert_eq!((marks, rt.parked(), rt.retain_count(object)), (vec![HandshakeHit], NIL, 1));
}

#[test]
fn a_parked_value_is_pooled_before_the_next_entry_or_the_threads_end() {
    let (rt, [first, second]) = TestRuntime::with_objects(MODERN);
    rt.push_pool();
    rt.autorelease_return(first, SITE);
    assert_eq!(rt.marks(|| rt.autorelease(second)), [ParkedValuePooled]);
    assert_eq!(rt.pools(), [Boundary, Object(first, 1), Object(second, 1)]);
    rt.autorelease_return(rt.object(Kind::Isa), SITE);
    rt.exit_thread();
    assert!(rt.is_clean());
}
