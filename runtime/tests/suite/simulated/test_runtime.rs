//! The prelude of the simulated tests: a runtime on the machine, and helpers that set up its state.

use std::cell::RefCell;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

pub use archeck_runtime::Mark::*;
pub use archeck_runtime::block::{Helpers, Literal};
pub use archeck_runtime::*;

pub use super::machine::Step::*;
use super::machine::{Log, Machine, Step};

/// The inline count goes up to 3, and a spill or a borrow moves 2.
pub const CLASSIC: Layout = Layout::TINY;
pub const MODERN: Layout = Layout::TINY_MODERN;
pub const SCHEMES: [Layout; 2] = [CLASSIC, MODERN];
pub const INSTANCES: [Kind; 3] = [Kind::Isa, Kind::Table, Kind::Header];

pub const STORE: WeakStore = WeakStore { fresh: false, or_nil: false };
pub const OR_NIL: WeakStore = WeakStore { fresh: false, or_nil: true };
pub const RETAIN: Policy = Policy { holding: Holding::Retain, atomic: false };

/// Leaked, so that callbacks can hold copies of it.
#[derive(Clone, Copy)]
pub struct TestRuntime(&'static Runtime<Machine>);

impl Deref for TestRuntime {
    type Target = Runtime<Machine>;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl TestRuntime {
    pub fn new(layout: Layout) -> Self {
        Self(Box::leak(Box::new(Runtime::new(Machine::new(layout)))))
    }

    /// A new runtime, and `COUNT` objects that count in their isa.
    pub fn with_objects<const COUNT: usize>(layout: Layout) -> (Self, [Id; COUNT]) {
        let rt = Self::new(layout);
        (rt, [(); COUNT].map(|()| rt.object(Kind::Isa)))
    }

    pub fn plant(self, defect: Defect) {
        self.platform().defect.set(Some(defect));
    }

    /// Has another thread do `action` just before the next `step`.
    pub fn before(self, step: Step, action: impl FnOnce() + 'static) {
        self.platform().preemptions.borrow_mut().push_back((step, Box::new(action)));
    }

    pub fn record<R>(self, action: impl FnOnce() -> R) -> Log {
        self.platform().log.take();
        action();
        assert!(self.platform().preemptions.borrow().is_empty(), "a preemption never ran");
        self.platform().log.take()
    }

    pub fn marks<R>(self, action: impl FnOnce() -> R) -> Vec<Mark> {
        self.record(action).marks
    }

    pub fn function(self, action: impl Fn(Id) + 'static) -> usize {
        self.platform().add_function(move |object, _| {
            action(object);
            NIL
        })
    }

    pub fn class(self, kind: Kind) -> usize {
        self.platform().add_class(root(kind))
    }

    pub fn instance(self, class: Class) -> Id {
        self.create_instance(self.platform().add_class(class), 0)
    }

    pub fn object(self, kind: Kind) -> Id {
        self.instance(root(kind))
    }

    pub fn object_on_stripe(self, stripe: usize) -> Id {
        let mut objects = std::iter::repeat_with(|| self.object(Kind::Isa));
        objects.find(|&object| self.layout().stripe_of(object) == stripe).unwrap()
    }

    pub fn with_destructor(self, kind: Kind, action: impl Fn(Id) + 'static) -> Id {
        self.instance(Class { destructor: self.function(action), ..root(kind) })
    }

    /// An object whose dealloc, once begun, leaves the disposal to the test.
    pub fn undisposed(self, kind: Kind) -> Id {
        self.instance(Class { dealloc: self.function(|_| {}), ..root(kind) })
    }

    pub fn dying(self, kind: Kind) -> Id {
        let object = self.undisposed(kind);
        self.release(object);
        object
    }

    pub fn tagged(self) -> Id {
        self.tag_codec().integer(7).unwrap()
    }

    pub fn constant(self) -> Id {
        self.init_constant(self.words(1), self.class(Kind::Constant))
    }

    /// A block literal with one capture.
    pub fn literal(self, kind: Kind, helpers: Option<Helpers>) -> Id {
        let (size, descriptor) = (block::CAPTURES + WORD, self.words(4));
        self.init_descriptor(descriptor, size, helpers);
        let (class, has_helpers) = (self.class(kind), helpers.is_some());
        let literal = Literal { class, invoke: 0x77, descriptor, has_helpers };
        self.init_block(self.words(size / WORD), literal)
    }

    pub fn heap_block(self) -> Id {
        self.copy_block(self.literal(Kind::StackBlock, None))
    }

    /// Retains an object until its inline count is full.
    pub fn fill(self, object: Id) -> Id {
        self.retain_times(object, 3 - self.isa(object).extra_rc());
        object
    }

    /// Leaves an object with an inline count of 0, and 2 in the side table.
    pub fn spill_all(self, object: Id) -> Id {
        self.retain(self.fill(object));
        self.release_times(object, 2);
        object
    }

    pub fn retain_times(self, object: Id, times: u64) {
        (0..times).for_each(|_| _ = self.retain(object));
    }

    pub fn release_times(self, object: Id, times: u64) {
        (0..times).for_each(|_| self.release(object));
    }

    pub fn make_raw(self, object: Id) {
        let class = self.platform().class(self.class_of(object)).clone();
        self.set_class(object, self.platform().add_class(Class { kind: Kind::Table, ..class }));
    }

    /// Zeroed memory of the program's own.
    pub fn words(self, count: usize) -> usize {
        self.platform().reserve(count * WORD, None)
    }

    pub fn bits(self, address: usize) -> usize {
        self.platform().read(address) as usize
    }

    pub fn weak_to(self, value: Id) -> usize {
        let slot = self.words(1);
        self.store_weak(slot, value, WeakStore { fresh: true, or_nil: false });
        slot
    }

    pub fn slots_of(self, object: Id) -> Vec<usize> {
        let slots = self.snapshot().weak_slots.remove(&object).unwrap_or_default();
        assert_eq!(self.side_entry(object).1, slots.len());
        slots
    }

    /// The sizes of the live allocations for `purpose`.
    pub fn allocated(self, purpose: Purpose) -> Vec<usize> {
        let memory = self.platform().memory.borrow();
        let matching = memory.values().filter(|it| it.purpose == Some(purpose));
        matching.map(|it| it.words.len() * WORD).collect()
    }

    /// Whether all that the runtime allocated is freed, and its tables are empty.
    pub fn is_clean(self) -> bool {
        self.platform().memory.borrow().values().all(|it| it.purpose.is_none())
            && self.census() == Default::default()
    }
}

pub fn create_runtime_per_scheme_and_kind() -> impl Iterator<Item = (TestRuntime, Kind)> {
    SCHEMES.into_iter().flat_map(|layout| INSTANCES.map(|kind| (TestRuntime::new(layout), kind)))
}

pub fn root(kind: Kind) -> Class {
    Class::root("Test".into(), kind)
}

/// The panic message of `action`, if it panics.
pub fn catch_panic<R>(action: impl FnOnce() -> R) -> Option<String> {
    let panic = catch_unwind(AssertUnwindSafe(action)).err()?;
    let text = panic.downcast_ref::<&str>().map(|&text| text.to_owned());
    text.or_else(|| panic.downcast_ref().cloned())
}

/// Names, in the order that callbacks gave them.
#[derive(Clone, Default)]
pub struct CallLog(Rc<RefCell<Vec<&'static str>>>);

impl CallLog {
    pub fn recorder(&self, name: &'static str) -> impl Fn(Id) + use<> {
        let calls = self.clone();
        move |_| calls.0.borrow_mut().push(name)
    }

    pub fn take(&self) -> String {
        self.0.take().join(" ")
    }
}
