//! Real threads on real hardware. The model checker does the systematic part.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use crate::child::run_in_child;
use crate::fork::assert_fork_safe;
use crate::probe::*;

fn on_threads(threads: usize, body: impl Fn(usize) + Sync) {
    let body = &body;
    thread::scope(|scope| (0..threads).for_each(|index| _ = scope.spawn(move || body(index))));
}

#[test]
fn racing_spills_borrows_and_a_class_change_lose_no_count() {
    let deallocs = DeallocLog::default();
    let object = deallocs.object("object");
    let rounds = scaled(256);
    on_threads(16, |index| {
        for round in 0..rounds {
            retain_times(object, 200);
            if (index, round) == (15, rounds * 3 / 4) {
                runtime().set_class(object, leak_class(probe_class(Kind::Table)));
            }
            release_times(object, 200);
        }
    });
    assert_eq!((runtime().retain_count(object), deallocs.take()), (1, String::new()));
    runtime().release(object);
    assert_eq!(deallocs.take(), "object");
}

#[test]
fn dealloc_sees_a_write_made_before_another_threads_release() {
    static SEEN: AtomicUsize = AtomicUsize::new(0);
    let class = leak_class(probe_class(Kind::Isa));
    let new = || instance(class, |dying| _ = SEEN.fetch_add(bits(dying + FIELD), Relaxed));
    let objects: Vec<_> = (0..scaled(100_000)).map(|_| new()).collect();
    objects.iter().for_each(|&object| retain_times(object, 2));
    on_threads(3, |index| {
        for &object in &objects {
            if index == 0 {
                runtime().platform().write_slot(object + FIELD, 1);
            }
            runtime().release(object);
        }
    });
    assert_eq!(SEEN.load(Relaxed), objects.len());
}

#[test]
fn destroying_weak_slots_races_with_their_zeroing() {
    for _ in 0..scaled(20) {
        let object = probe(Kind::Isa, |_| {});
        let slots: Vec<_> = (0..10_000).map(|_| weak_to(object)).collect();
        on_threads(2, |index| match index {
            0 => runtime().release(object),
            _ => slots.iter().for_each(|&slot| runtime().destroy_weak(slot)),
        });
        let zeroed = slots.iter().skip_while(|&&slot| bits(slot) == object);
        assert!(zeroed.copied().all(|slot| bits(slot) == NIL), "zeroing is one locked step");
    }
}

#[test]
fn every_object_shared_through_every_kind_of_slot_is_deallocated_exactly_once() {
    static LIVE: AtomicUsize = AtomicUsize::new(0);
    static KEY: Key<Strong<Counted>> = Key::new();
    struct Counted(AtomicUsize);
    impl Drop for Counted {
        fn drop(&mut self) {
            assert_eq!(self.0.swap(0, Relaxed), 1);
            LIVE.fetch_sub(1, Relaxed);
        }
    }
    let (property, weak, owner) = (AtomicProperty::new(), Weak::new(), Strong::new(()));
    on_threads(4, |_| {
        for _ in 0..scaled(30_000) {
            LIVE.fetch_add(1, Relaxed);
            let object = Strong::new(Counted(AtomicUsize::new(1)));
            property.set(Some(&object));
            KEY.set(&owner, Some(&object));
            weak.store(Some(&object));
            autoreleasepool(|pool| pool.autorelease(object));
            let found = [property.get(), KEY.get(&owner), weak.load(), weak.clone().load()];
            assert!(found.iter().flatten().all(|object| object.0.load(Relaxed) == 1));
        }
    });
    drop((property, owner));
    assert!(LIVE.load(Relaxed) == 0 && weak.load().is_none());
}

#[test]
fn the_child_of_a_fork_can_take_every_kind_of_lock() {
    static KEY: Key<Value> = Key::new();
    let property = AtomicProperty::new();
    run_in_child(&[], || {
        assert_fork_safe(scaled(100), || {
            // Enough objects that free lists move to and from the global ones.
            for object in Vec::from_iter((0..600).map(Strong::new)) {
                property.set(Some(&object));
                KEY.set(&object, Some(&Value::from(1)));
                assert!(Strong::downgrade(&object).load().is_some());
            }
        });
    });
}
