//! The operations timed through the C ABI. Each row checks that it had its effect.

#![allow(unsafe_op_in_unsafe_fn, reason = "a row is nothing but calls that keep ARC's contract")]

use std::hint::black_box;
use std::sync::Barrier;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{ptr, thread};

use crate::library::{Core, Id, Library};
use crate::{Subject, repeat};

const NIL: Id = 0;
const FIELD: isize = 8;
const RETAIN_NONATOMIC: usize = 1;
const POOL_BATCH: u32 = 100;
static KEY: u8 = 0;

/// Objects that outlive a row's timed part. `owner` has room for one property.
#[derive(Clone, Copy)]
struct Setup {
    owner: Id,
    values: [Id; 2],
}

pub struct Row {
    pub name: &'static str,
    pub is_contended: bool,
    /// Whether each operation makes and frees an object.
    allocates: bool,
    run: unsafe fn(&Library, Setup, u32) -> Duration,
}

const fn row(name: &'static str, run: unsafe fn(&Library, Setup, u32) -> Duration) -> Row {
    Row { name, is_contended: false, allocates: false, run }
}

pub const ALL: [Row; 16] = [
    row("retain + release", retain_release),
    Row { allocates: true, ..row("alloc + dealloc", with_weak_slots::<0>) },
    row("weak load + release", weak_load),
    row("weak store", weak_store),
    Row { allocates: true, ..row("alloc, 1 weak, dealloc", with_weak_slots::<1>) },
    Row { allocates: true, ..row("alloc, 100 weak, dealloc", with_weak_slots::<100>) },
    row("retain + autorelease + pop", autorelease),
    row("retain + handshake + release", handshake),
    row("atomic set", atomic_set),
    row("atomic get + claim + release", atomic_get),
    row("association set", association_set),
    row("association get", association_get),
    Row { allocates: true, ..row("alloc, first association, dealloc", first_association) },
    row("stack block copy + release", block_copy::<false>),
    row("heap block copy + release", block_copy::<true>),
    Row { is_contended: true, ..row("weak loads on 2 threads", contended_weak_load) },
];

impl Row {
    pub fn is_supported(&self, library: &Library) -> bool {
        library.blocks.is_some() || !self.name.contains("block")
    }

    pub fn subject<'a>(&'a self, library: &'a Library) -> Subject<'a> {
        let Core { create, release, push, pop, .. } = library.core;
        // SAFETY: every row keeps the setup alive, and leaves its counts as it found them.
        Box::new(move |times| unsafe {
            let before = library.deallocs.load(Relaxed);
            let [owner, first, second] =
                [8, 0, 0].map(|extra| create(library.class, library.padding + extra));
            let pool = push();
            let elapsed = (self.run)(library, Setup { owner, values: [first, second] }, times);
            pop(pool);
            [owner, first, second].into_iter().for_each(|object| release(object));
            let created = 3 + usize::from(self.allocates) * times as usize;
            let freed = library.deallocs.load(Relaxed) - before;
            assert_eq!(freed, created, "{} on {}", self.name, library.path);
            elapsed
        })
    }
}

fn key() -> usize {
    ptr::from_ref(&KEY).addr()
}

/// Alternates between the setup's values, so that no store is of what is already there.
#[inline(always)]
fn alternate(setup: Setup, times: u32, mut store: impl FnMut(Id)) -> Duration {
    let [mut next, mut other] = setup.values;
    repeat(times, || {
        store(next);
        (next, other) = (other, next);
    })
}

/// Runs `operation` in pools of [`POOL_BATCH`], whose pushes and pops are timed too.
#[inline(always)]
unsafe fn in_pools(core: &Core, times: u32, operation: impl Fn()) -> Duration {
    let pools = times.div_ceil(POOL_BATCH);
    let elapsed = repeat(pools, || {
        let pool = (core.push)();
        (0..POOL_BATCH).for_each(|_| operation());
        (core.pop)(pool);
    });
    elapsed.mul_f64(f64::from(times) / f64::from(pools * POOL_BATCH))
}

unsafe fn retain_release(library: &Library, setup: Setup, times: u32) -> Duration {
    let Core { retain, release, .. } = library.core;
    repeat(times, || release(retain(setup.owner)))
}

unsafe fn with_weak_slots<const SLOTS: usize>(library: &Library, _: Setup, times: u32) -> Duration {
    let Core { create, release, init_weak, load_weak, destroy_weak, .. } = library.core;
    let mut slots = [NIL; SLOTS];
    let mut run_once = |checks: bool| {
        let object = create(library.class, library.padding);
        slots.iter_mut().for_each(|slot| assert!(init_weak(slot, object) == object));
        release(object);
        assert!(!checks || slots.iter_mut().all(|slot| load_weak(slot) == NIL));
        slots.iter_mut().for_each(|slot| destroy_weak(slot));
    };
    run_once(true);
    library.deallocs.fetch_sub(1, Relaxed);
    repeat(times, || run_once(false))
}

unsafe fn with_weak_slot(core: &Core, to: Id, run: impl FnOnce(*mut Id) -> Duration) -> Duration {
    let mut slot = NIL;
    (core.init_weak)(&raw mut slot, to);
    let elapsed = run(&raw mut slot);
    let loaded = (core.load_weak)(&raw mut slot);
    assert_ne!(loaded, NIL, "the slot holds a live object");
    (core.release)(loaded);
    (core.destroy_weak)(&raw mut slot);
    elapsed
}

unsafe fn weak_load(library: &Library, setup: Setup, times: u32) -> Duration {
    let Core { load_weak, release, .. } = library.core;
    with_weak_slot(&library.core, setup.owner, |slot| repeat(times, || release(load_weak(slot))))
}

unsafe fn weak_store(library: &Library, setup: Setup, times: u32) -> Duration {
    let store_weak = library.core.store_weak;
    let run = |slot| alternate(setup, times, |it| _ = store_weak(slot, it));
    with_weak_slot(&library.core, NIL, run)
}

/// Both threads load one slot. The time is that of a load on the slower thread.
unsafe fn contended_weak_load(library: &Library, setup: Setup, times: u32) -> Duration {
    let Core { load_weak, release, .. } = library.core;
    with_weak_slot(&library.core, setup.owner, |slot| {
        let (slot, start) = (slot.expose_provenance(), Barrier::new(2));
        let load = || {
            start.wait();
            repeat(times, || release(load_weak(ptr::with_exposed_provenance_mut(slot))))
        };
        thread::scope(|scope| {
            let other = scope.spawn(load);
            load().max(other.join().expect("loads do not panic"))
        })
    })
}

/// Eight objects take turns, which is too many for their pool entries to coalesce: the worst
/// case for a runtime that tries.
unsafe fn autorelease(library: &Library, _: Setup, times: u32) -> Duration {
    let Core { create, retain, autorelease, release, .. } = library.core;
    let objects = [(); 8].map(|()| create(library.class, library.padding));
    let turn = std::cell::Cell::new(0_usize);
    let elapsed = in_pools(&library.core, times, || {
        autorelease(retain(objects[turn.replace(turn.get() + 1) % objects.len()]));
    });
    objects.into_iter().for_each(|object| release(object));
    library.deallocs.fetch_sub(objects.len(), Relaxed);
    elapsed
}

/// Ends in a tail call, as a function that Clang compiles does.
#[inline(never)]
unsafe extern "C" fn return_retained(core: &Core, object: Id) -> Id {
    (core.autorelease_return)((core.retain)(object))
}

unsafe fn handshake(library: &Library, setup: Setup, times: u32) -> Duration {
    let Core { claim, release, .. } = library.core;
    in_pools(&library.core, times, || release(claim(return_retained(&library.core, setup.owner))))
}

unsafe fn atomic_set(library: &Library, setup: Setup, times: u32) -> Duration {
    let set_property = library.core.set_property;
    let set = |value| set_property(setup.owner, 0, FIELD, value, true, 0);
    let elapsed = alternate(setup, times, set);
    set(NIL);
    elapsed
}

unsafe fn atomic_get(library: &Library, setup: Setup, times: u32) -> Duration {
    let Core { set_property, get_property, claim, release, .. } = library.core;
    set_property(setup.owner, 0, FIELD, setup.values[0], true, 0);
    let get = || release(claim(get_property(setup.owner, 0, FIELD, true)));
    let elapsed = in_pools(&library.core, times, get);
    set_property(setup.owner, 0, FIELD, NIL, true, 0);
    elapsed
}

unsafe fn association_set(library: &Library, setup: Setup, times: u32) -> Duration {
    let associate = library.core.associate;
    alternate(setup, times, |value| associate(setup.owner, key(), value, RETAIN_NONATOMIC))
}

unsafe fn association_get(library: &Library, setup: Setup, times: u32) -> Duration {
    let Core { associate, associated, .. } = library.core;
    associate(setup.owner, key(), setup.values[0], RETAIN_NONATOMIC);
    in_pools(&library.core, times, || assert!(associated(setup.owner, key()) == setup.values[0]))
}

unsafe fn first_association(library: &Library, setup: Setup, times: u32) -> Duration {
    let Core { create, associate, release, .. } = library.core;
    repeat(times, || {
        let owner = create(library.class, library.padding);
        associate(owner, key(), setup.values[0], RETAIN_NONATOMIC);
        release(owner);
    })
}

/// The block captures one scalar.
unsafe fn block_copy<const ON_HEAP: bool>(library: &Library, _: Setup, times: u32) -> Duration {
    const HAS_SIGNATURE: usize = 1 << 30;
    let blocks = library.blocks.expect("the row fits the library");
    let descriptor = [0, 40, c"v8@?0".as_ptr().expose_provenance()];
    let (class, descriptor) = (blocks.stack_class.addr(), descriptor.as_ptr().expose_provenance());
    let mut literal = [class, HAS_SIGNATURE, 0, descriptor, 42];
    let literal = black_box(literal.as_mut_ptr().expose_provenance());
    let block = if ON_HEAP { (blocks.copy)(literal) } else { literal };
    let elapsed = repeat(times, || (blocks.release)((blocks.copy)(block)));
    if ON_HEAP {
        (blocks.release)(block);
    }
    elapsed
}
