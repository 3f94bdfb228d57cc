use crate::probe::*;

/// Native sites are return addresses, and a claim's comes just after its call's.
const CALL: usize = 0x1000;
const CLAIM: usize = CALL + 8;

fn autorelease_retained(object: Id) {
    runtime().autorelease(runtime().retain(object));
}

#[test]
fn a_pop_releases_newest_first_through_inner_pools() {
    let log = DeallocLog::default();
    let outer = runtime().push_pool();
    runtime().autorelease(log.object("first"));
    runtime().push_pool();
    runtime().autorelease(log.object("second"));
    assert_eq!(log.take(), "");
    runtime().pop_pool(outer);
    assert_eq!(log.take(), "second first");
}

#[test]
fn a_pop_drains_what_a_dealloc_autoreleases_over_several_pages() {
    let (log, pool) = (DeallocLog::default(), runtime().push_pool());
    let late = [(); 1200].map(|()| log.object("late"));
    runtime().autorelease(probe(Kind::Isa, move |dying| {
        runtime().autorelease(dying);
        runtime().pop_pool(runtime().push_pool());
        runtime().push_pool();
        late.into_iter().for_each(|object| _ = runtime().autorelease(object));
    }));
    runtime().pop_pool(pool);
    assert_eq!(log.take().matches("late").count(), late.len());
}

#[test]
fn a_threads_first_token_is_1_until_a_pool_is_used() {
    on_new_thread(|| {
        for _ in 0..2 {
            assert_eq!(runtime().push_pool(), 1);
            runtime().pop_pool(1);
        }
        runtime().push_pool();
        runtime().autorelease(probe(Kind::Isa, |_| {}));
        runtime().pop_pool(1);
        assert_ne!(runtime().push_pool(), 1);
    });
}

#[test]
fn an_exiting_thread_releases_its_remaining_entries() {
    let log = DeallocLog::default();
    let [unpooled, pooled, parked] = ["loose", "pooled", "parked"].map(|name| log.object(name));
    let seen = log.clone();
    on_new_thread(move || {
        runtime().autorelease(unpooled);
        runtime().pop_pool(runtime().push_pool());
        runtime().push_pool();
        runtime().autorelease(pooled);
        runtime().autorelease_return(parked, CALL);
        assert_eq!(seen.take(), "");
    });
    assert_eq!(log.take(), "parked pooled loose");
}

#[test]
fn a_million_entries_drain_on_a_small_stack() {
    let objects = [(); 5].map(|()| probe(Kind::Isa, |_| {}));
    let entries = scaled(1_000_000);
    let fill_and_drain = move || {
        let pool = runtime().push_pool();
        objects.into_iter().cycle().take(entries).for_each(autorelease_retained);
        assert_eq!(runtime().pools().len(), entries + 1);
        runtime().pop_pool(pool);
    };
    let thread = std::thread::Builder::new().stack_size(32 << 10).spawn(fill_and_drain);
    thread.unwrap().join().unwrap();
    assert_eq!(objects.map(|object| runtime().retain_count(object)), [1; 5]);
}

#[test]
fn up_to_four_objects_in_rotation_take_one_entry_each() {
    on_new_thread(|| {
        for (objects, entries) in [(1, 1), (2, 2), (3, 3), (4, 4), (5, 50)] {
            let objects: Vec<_> = (0..objects).map(|_| probe(Kind::Isa, |_| {})).collect();
            let pool = runtime().push_pool();
            objects.repeat(10).into_iter().for_each(autorelease_retained);
            assert_eq!(runtime().pools().len(), 1 + entries);
            runtime().pop_pool(pool);
            assert!(objects.iter().all(|&object| runtime().retain_count(object) == 1));
        }
    });
}

#[test]
fn an_entry_holds_65536_releases_and_none_from_an_inner_pool() {
    on_new_thread(|| {
        let (object, pool) = (probe(Kind::Isa, |_| {}), runtime().push_pool());
        (0..70_000).for_each(|_| autorelease_retained(object));
        runtime().push_pool();
        autorelease_retained(object);
        let [full, rest, inner] = [65_536, 4464, 1].map(|times| PoolEntry::Object(object, times));
        let expected = [PoolEntry::Boundary, full, rest, PoolEntry::Boundary, inner];
        assert_eq!(runtime().pools(), expected);
        runtime().pop_pool(pool);
        assert_eq!(runtime().retain_count(object), 1);
    });
}

#[test]
fn a_coalesced_entry_moves_to_the_top() {
    let (log, pool) = (DeallocLog::default(), runtime().push_pool());
    let [a, b, c] = ["a", "b", "c"].map(|name| log.object(name));
    [a, b, c, runtime().retain(a)].into_iter().for_each(|it| _ = runtime().autorelease(it));
    runtime().pop_pool(pool);
    assert_eq!(log.take(), "a c b");
}

#[test]
fn each_pairing_of_the_handshake_leaves_the_right_count() {
    // Whether the callee owns the value, and the caller retains it; the count on a hit and a miss.
    let pairings =
        [(true, true, 2, 3), (true, false, 1, 2), (false, true, 2, 3), (false, false, 1, 2)];
    for (callee_owns, caller_keeps, on_hit, on_miss) in pairings {
        for (site, count) in [(CLAIM, on_hit), (CLAIM + 0x100, on_miss)] {
            let (object, pool) = (probe(Kind::Isa, |_| {}), runtime().push_pool());
            match callee_owns {
                true => runtime().autorelease_return(runtime().retain(object), CALL),
                false => runtime().retain_autorelease_return(object, CALL),
            };
            match caller_keeps {
                true => runtime().retain_returned(object, site),
                false => runtime().claim_returned(object, site),
            };
            assert_eq!(runtime().retain_count(object), count);
            runtime().pop_pool(pool);
            assert_eq!(runtime().retain_count(object), 1 + u64::from(caller_keeps));
        }
    }
}

#[test]
fn a_value_that_no_caller_claims_belongs_to_the_pool_that_was_open() {
    let (log, outer) = (DeallocLog::default(), runtime().push_pool());
    runtime().autorelease_return(log.object("first"), CALL);
    let second = runtime().autorelease_return(log.object("second"), CALL);
    assert_eq!(runtime().parked(), second);
    runtime().pop_pool(runtime().push_pool());
    assert_eq!(log.take(), "");
    runtime().pop_pool(outer);
    assert_eq!(log.take(), "second first");
}
