//! A platform of real atomics and real locks in which a defect can be planted, as it cannot in the
//! native one. Freed memory is poisoned and never reused.

use std::cell::Cell;
use std::hash::Hash;
use std::sync::atomic::Ordering::{self, Relaxed};
use std::sync::atomic::{self, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use archeck_runtime::{
    Class, Defect, FIELDS_OFFSET, Id, Kind, Layout, LockName, NIL, Platform, Purpose, Runtime,
    THREAD_WORDS, Trap, WORD, Warning, block,
};

const CLASS_SIZE: usize = 16;
pub const LEAF: usize = CLASS_SIZE;
pub const PACKED: usize = 2 * CLASS_SIZE;
pub const RAW: usize = 3 * CLASS_SIZE;
pub const HEADER: usize = 4 * CLASS_SIZE;
pub const STACK_BLOCK: usize = 5 * CLASS_SIZE;
const HEAP_BLOCK: usize = 6 * CLASS_SIZE;

const DESTRUCT: usize = 1;
pub const HELPERS: block::Helpers = block::Helpers { copy: 2, dispose: 3 };

const WORDS: usize = 1 << 16;
const POISON: u64 = 0x5554_5554_5554_5554;

pub struct ThreadPlatform {
    runtime: Weak<Runtime<Self>>,
    layout: &'static Layout,
    defect: Option<Defect>,
    classes: [Class; 6],
    memory: Box<[AtomicU64]>,
    top: AtomicUsize,
    allocations: AtomicUsize,
}

thread_local! {
    static THREAD_WORDS_ADDRESS: Cell<usize> = const { Cell::new(0) };
}

pub fn assert_alive(runtime: &Runtime<ThreadPlatform>, object: Id) {
    assert!(runtime.platform().read(object) != POISON && !runtime.isa(object).is_deallocating());
}

impl ThreadPlatform {
    pub fn start(layout: &'static Layout, defect: Option<Defect>) -> Arc<Runtime<Self>> {
        let plain = |kind| Class::root("Stressed".into(), kind);
        let instance_size = FIELDS_OFFSET + WORD;
        let holder = |kind| Class { instance_size, destructor: DESTRUCT, ..plain(kind) };
        THREAD_WORDS_ADDRESS.take();
        Arc::new_cyclic(|runtime| {
            Runtime::new(Self {
                runtime: runtime.clone(),
                layout,
                defect,
                classes: [
                    plain(Kind::Isa),
                    holder(Kind::Isa),
                    holder(Kind::Table),
                    holder(Kind::Header),
                    plain(Kind::StackBlock),
                    plain(Kind::HeapBlock),
                ],
                memory: (0..WORDS).map(|_| AtomicU64::new(0)).collect(),
                top: AtomicUsize::new(2 * WORD),
                allocations: AtomicUsize::new(0),
            })
        })
    }

    /// Zeroed memory that is never freed.
    pub fn reserve(&self, size: usize) -> usize {
        self.top.fetch_add(size.next_multiple_of(2 * WORD), Relaxed)
    }

    pub fn allocations(&self) -> usize {
        self.allocations.load(Relaxed)
    }

    fn word(&self, address: usize) -> &AtomicU64 {
        &self.memory[address / WORD]
    }
}

impl Platform for ThreadPlatform {
    type Lock<T: Hash + 'static> = Mutex<T>;
    type Stripes<T: Hash + 'static> = Box<[Mutex<T>]>;
    type Guard<'a, T: Hash + 'static> = MutexGuard<'a, T>;

    fn layout(&self) -> &Layout {
        self.layout
    }

    fn class(&self, address: usize) -> &Class {
        &self.classes[address / CLASS_SIZE - 1]
    }

    fn heap_block_class(&self) -> usize {
        HEAP_BLOCK
    }

    fn load(&self, address: usize, order: Ordering) -> u64 {
        self.word(address).load(order)
    }

    fn store(&self, address: usize, value: u64, order: Ordering) {
        self.word(address).store(value, order);
    }

    fn compare_exchange_weak(
        &self,
        address: usize,
        current: u64,
        new: u64,
        success: Ordering,
    ) -> Result<u64, u64> {
        self.word(address).compare_exchange_weak(current, new, success, Relaxed)
    }

    fn fence(&self, order: Ordering) {
        atomic::fence(order);
    }

    fn read(&self, address: usize) -> u64 {
        self.load(address, Relaxed)
    }

    fn write(&self, address: usize, value: u64) {
        self.store(address, value, Relaxed);
    }

    fn copy(&self, to: usize, from: usize, size: usize) {
        (0..size).step_by(WORD).for_each(|it| self.write(to + it, self.read(from + it)));
    }

    fn allocate(&self, size: usize, _: Purpose) -> usize {
        self.allocations.fetch_add(1, Relaxed);
        self.reserve(size)
    }

    fn free(&self, address: usize, size: usize, _: Purpose) {
        self.allocations.fetch_sub(1, Relaxed);
        assert_ne!(self.read(address), POISON, "it was freed twice");
        (0..size).step_by(WORD).for_each(|offset| self.write(address + offset, POISON));
    }

    fn thread_words(&self) -> usize {
        if THREAD_WORDS_ADDRESS.get() == 0 {
            THREAD_WORDS_ADDRESS.set(self.reserve(THREAD_WORDS * WORD));
        }
        THREAD_WORDS_ADDRESS.get()
    }

    fn new_lock<T: Hash + 'static>(&self, _: LockName, value: T) -> Mutex<T> {
        Mutex::new(value)
    }

    fn lock<'a, T: Hash + 'static>(&'a self, lock: &'a Mutex<T>) -> MutexGuard<'a, T> {
        lock.lock().expect("a panic ends the process")
    }

    fn call(&self, function: usize, first: usize, _: usize) -> usize {
        let runtime = self.runtime.upgrade().expect("the runtime is calling");
        let capture = first + block::CAPTURES;
        match function {
            DESTRUCT => runtime.store_strong(first + FIELDS_OFFSET, NIL),
            _ if function == HELPERS.copy => {
                self.write_slot(capture, runtime.retain_cell(self.read_slot(capture)));
            }
            _ => runtime.release_cell(self.read_slot(capture)),
        }
        NIL
    }

    fn fatal(&self, trap: Trap) -> ! {
        panic!("{trap:?}")
    }

    fn raise(&self, object: Id) -> ! {
        panic!("the count of {object:#x} is full")
    }

    fn warn(&self, warning: Warning) {
        panic!("{warning:?}");
    }

    fn planted(&self, defect: Defect) -> bool {
        self.defect == Some(defect)
    }

    fn unlock_unheld(&self, lock: LockName) {
        panic!("{lock:?} is not held");
    }
}
