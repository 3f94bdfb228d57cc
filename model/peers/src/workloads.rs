//! The scenarios of `model/cases/bench`, as direct calls to the runtime.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

use archeck_runtime::{NIL, Platform, Purpose, Runtime, Setter, WORD, WeakStore};

use crate::Primitives;
use crate::platform::{CLASS, PeerPlatform};

/// What the threads of a [`Workload`] do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Retain and release across the spill boundary.
    Spill,
    /// Retain once and release twice, down to the last release.
    Borrow,
    /// Load a weak slot, while one more thread does the last release.
    Weak,
    /// Set an atomic property to a fresh object.
    Setter,
}

/// A kind of work, and how many threads do it. It prints as its scenario's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload(pub Kind, pub usize);

thread_local! {
    /// Both checkers run all their threads on one real one, so they can share what is not `Send`.
    static RUNTIME: RefCell<Option<Rc<dyn Any>>> = const { RefCell::new(None) };
    static LOADED: Cell<usize> = const { Cell::new(0) };
}

fn runtime<P: Primitives>() -> Rc<Runtime<PeerPlatform<P>>> {
    let runtime = RUNTIME.with_borrow(Clone::clone);
    runtime.and_then(|it| it.downcast().ok()).expect("a workload is running")
}

impl Workload {
    /// Runs one execution inside `P`'s checker, and gives how many weak loads got the object.
    pub fn run<P: Primitives>(self) -> usize {
        let Self(kind, threads) = self;
        let main = Rc::new(Runtime::new(PeerPlatform::<P>::new()));
        RUNTIME.set(Some(main.clone()));
        LOADED.set(0);
        let object = main.create_instance(CLASS, 0);
        let slot = main.platform().allocate(WORD, Purpose::Instance);
        main.platform().write(slot, 0);
        let init_weak = WeakStore { fresh: true, or_nil: false };
        match kind {
            Kind::Spill => (0..2).for_each(|_| _ = main.retain(object)),
            Kind::Borrow => (1..threads).for_each(|_| _ = main.retain(object)),
            Kind::Weak => _ = main.store_weak(slot, object, init_weak),
            Kind::Setter => {}
        }
        let last_release =
            (kind == Kind::Weak).then(|| P::spawn(move || runtime::<P>().release(object)));
        let joins: Vec<_> =
            (0..threads).map(|_| P::spawn(move || work::<P>(kind, object, slot))).collect();
        last_release.into_iter().for_each(|join| join());
        joins.into_iter().for_each(|join| join());
        match kind {
            Kind::Spill => (0..3).for_each(|_| main.release(object)),
            Kind::Borrow => {}
            Kind::Weak => main.destroy_weak(slot),
            Kind::Setter => {
                main.store_strong(slot, NIL);
                main.release(object);
            }
        }
        let created = if kind == Kind::Setter { threads + 1 } else { 1 };
        assert_eq!(main.platform().freed.get(), created, "each object is freed once");
        RUNTIME.take();
        LOADED.get()
    }
}

fn work<P: Primitives>(kind: Kind, object: usize, slot: usize) {
    let runtime = runtime::<P>();
    let owned = match kind {
        Kind::Spill => runtime.retain(object),
        Kind::Borrow => {
            runtime.release(runtime.retain(object));
            object
        }
        Kind::Weak => {
            let loaded = runtime.load_weak_retained(slot);
            LOADED.set(LOADED.get() + usize::from(loaded != NIL));
            loaded
        }
        Kind::Setter => {
            let fresh = runtime.create_instance(CLASS, 0);
            runtime.set_property(slot, fresh, Setter { atomic: true, copy: false });
            fresh
        }
    };
    runtime.release(owned);
}

impl fmt::Display for Workload {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{:?}-{}", self.0, self.1).to_lowercase())
    }
}
