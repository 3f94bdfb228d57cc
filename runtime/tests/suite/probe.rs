//! The prelude of the native tests, with objects that log their dealloc and run a closure in it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

pub use archeck_runtime::block::{Helpers, Literal};
pub use archeck_runtime::native::{Native, leak_class};
pub use archeck_runtime::*;

pub const COUNTED_KINDS: [Kind; 3] = [Kind::Isa, Kind::Table, Kind::Header];

/// The offset of a word that a test may use as it likes.
pub const FIELD: usize = FIELDS_OFFSET + WORD;

pub fn runtime() -> &'static Runtime<Native> {
    // SAFETY: each test passes live objects and slots, except those that expect to abort.
    unsafe { native::runtime() }
}

pub type Method = extern "C-unwind" fn(Id, Id) -> Id;
type Hook = Box<dyn FnOnce(Id) + Send>;

pub fn word_for(method: Method) -> usize {
    method as usize
}

extern "C-unwind" fn dealloc(object: Id, _: Id) -> Id {
    let hook = runtime().platform().read_slot(object + FIELDS_OFFSET);
    // SAFETY: `instance` boxed the hook, and an object deallocates once.
    let hook = unsafe { Box::from_raw(std::ptr::with_exposed_provenance_mut::<Hook>(hook)) };
    hook(object);
    runtime().dispose(object);
    0
}

pub fn probe_class(kind: Kind) -> Class {
    let root = Class::root("Probe".into(), kind);
    Class { instance_size: FIELD + WORD, dealloc: word_for(dealloc), ..root }
}

pub fn instance(class: usize, on_dealloc: impl FnOnce(Id) + Send + 'static) -> Id {
    let object = runtime().create_instance(class, 0);
    let hook: *mut Hook = Box::into_raw(Box::new(Box::new(on_dealloc)));
    runtime().platform().write_slot(object + FIELDS_OFFSET, hook.expose_provenance());
    object
}

pub fn probe(kind: Kind, on_dealloc: impl FnOnce(Id) + Send + 'static) -> Id {
    instance(leak_class(probe_class(kind)), on_dealloc)
}

pub extern "C-unwind" fn copy_nothing(_: Id, _: Id) -> Id {
    0
}

pub extern "C-unwind" fn release_capture(block: Id, _: Id) -> Id {
    runtime().release(bits(block + block::CAPTURES));
    NIL
}

/// The address of eight zeroed, leaked words.
pub fn leak_words() -> usize {
    Box::into_raw(Box::new([0_u64; 8])).expose_provenance()
}

/// A block literal with these helpers and one capture.
pub fn create_literal(kind: Kind, capture: Id, copy: Method, dispose: Method) -> Id {
    let (class, descriptor) = (leak_class(Class::root("Block".into(), kind)), leak_words());
    let helpers = Helpers { copy: word_for(copy), dispose: word_for(dispose) };
    runtime().init_descriptor(descriptor, block::CAPTURES + WORD, Some(helpers));
    let header = Literal { class, invoke: 0, descriptor, has_helpers: true };
    let literal = runtime().init_block(leak_words(), header);
    runtime().platform().write_slot(literal + block::CAPTURES, capture);
    literal
}

/// A heap block with this dispose helper, whose one capture is moved in.
pub fn create_heap_block(capture: Id, dispose: Method) -> Id {
    runtime().copy_block(create_literal(Kind::StackBlock, capture, copy_nothing, dispose))
}

/// The names of the deallocated objects, in order.
#[derive(Clone, Default)]
pub struct DeallocLog(Arc<Mutex<Vec<&'static str>>>);

impl DeallocLog {
    pub fn object(&self, name: &'static str) -> Id {
        self.object_with(Kind::Isa, name, |_| {})
    }

    pub fn object_with(
        &self,
        kind: Kind,
        name: &'static str,
        on_dealloc: impl FnOnce(Id) + Send + 'static,
    ) -> Id {
        let deallocs = self.clone();
        probe(kind, move |object| {
            deallocs.0.lock().unwrap().push(name);
            on_dealloc(object);
        })
    }

    /// Those since the last call.
    pub fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(" ")
    }
}

/// The address of a leaked word that holds `bits`.
pub fn slot_with(bits: usize) -> usize {
    Box::leak(Box::new(AtomicUsize::new(bits))).as_ptr().expose_provenance()
}

pub fn bits(slot: usize) -> usize {
    runtime().platform().load(slot, Relaxed) as usize
}

pub const INIT: WeakStore = WeakStore { fresh: true, or_nil: false };
pub const STORE: WeakStore = WeakStore { fresh: false, or_nil: false };

/// A weak slot, initialized over invalid bits.
pub fn weak_to(value: Id) -> usize {
    let slot = slot_with(0xdead0);
    assert_eq!(runtime().store_weak(slot, value, INIT), value);
    slot
}

/// What a weak load gives, with its count returned.
pub fn loaded(slot: usize) -> Id {
    let value = runtime().load_weak_retained(slot);
    runtime().release(value);
    value
}

pub fn retain_times(object: Id, times: usize) {
    (0..times).for_each(|_| _ = runtime().retain(object));
}

pub fn release_times(object: Id, times: usize) {
    (0..times).for_each(|_| runtime().release(object));
}

/// Runs `body` on a thread with no pool, and waits until that thread has cleaned up.
pub fn on_new_thread(body: impl FnOnce() + Send + 'static) {
    std::thread::spawn(body).join().unwrap();
}

/// The size of a long test: `full`, or a fiftieth of it under `cargo mutants`.
pub fn scaled(full: usize) -> usize {
    if std::env::var_os("ARCHECK_BRIEF_TESTS").is_some() { full.div_ceil(50) } else { full }
}
