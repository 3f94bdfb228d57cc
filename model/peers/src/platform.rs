//! A platform with just enough for counts, weak references and atomic properties.

use std::cell::{Cell, OnceCell};
use std::hash::Hash;
use std::sync::atomic::Ordering::{self, Relaxed};

use archeck_runtime::{Class, Id, Kind, Layout, LockName, Platform, Purpose, Trap, WORD, Warning};

use crate::Primitives;

/// The address of the only class.
pub(crate) const CLASS: usize = 0x1000;
const HEAP_START: usize = 0x1_0000;
const HEAP_WORDS: usize = 16;

static OBJECT: Class = Class::root(std::borrow::Cow::Borrowed("Object"), Kind::Isa);

pub(crate) struct PeerPlatform<P: Primitives> {
    /// A word's atomic is made by the plain write that initializes it.
    words: [OnceCell<P::Atomic>; HEAP_WORDS],
    used: Cell<usize>,
    pub freed: Cell<usize>,
}

impl<P: Primitives> PeerPlatform<P> {
    pub(crate) fn new() -> Self {
        Self { words: Default::default(), used: Cell::new(0), freed: Cell::new(0) }
    }

    fn word(&self, address: usize) -> &P::Atomic {
        self.words[(address - HEAP_START) / WORD].get().expect("the word was initialized")
    }
}

impl<P: Primitives> Platform for PeerPlatform<P> {
    type Lock<T: Hash + 'static> = P::Mutex<T>;
    type Stripes<T: Hash + 'static> = Box<[P::Mutex<T>]>;
    type Guard<'a, T: Hash + 'static> = P::Guard<'a, T>;

    fn layout(&self) -> &Layout {
        &Layout::TINY_MODERN
    }

    fn class(&self, _: usize) -> &Class {
        &OBJECT
    }

    fn load(&self, address: usize, order: Ordering) -> u64 {
        P::load(self.word(address), order)
    }

    fn store(&self, address: usize, value: u64, order: Ordering) {
        P::store(self.word(address), value, order);
    }

    fn compare_exchange_weak(
        &self,
        address: usize,
        old: u64,
        new: u64,
        order: Ordering,
    ) -> Result<u64, u64> {
        P::compare_exchange(self.word(address), old, new, order)
    }

    fn fence(&self, order: Ordering) {
        P::fence(order);
    }

    fn read(&self, address: usize) -> u64 {
        self.load(address, Relaxed)
    }

    fn write(&self, address: usize, value: u64) {
        let word = &self.words[(address - HEAP_START) / WORD];
        match word.get() {
            Some(word) => P::store(word, value, Relaxed),
            None => _ = word.set(P::atomic(value)),
        }
    }

    fn allocate(&self, size: usize, _: Purpose) -> usize {
        HEAP_START + self.used.replace(self.used.get() + size.next_multiple_of(2 * WORD))
    }

    fn free(&self, _: usize, _: usize, _: Purpose) {
        self.freed.set(self.freed.get() + 1);
    }

    fn new_lock<T: Hash + 'static>(&self, _: LockName, value: T) -> P::Mutex<T> {
        P::mutex(value)
    }

    fn lock<'a, T: Hash + 'static>(&'a self, lock: &'a P::Mutex<T>) -> P::Guard<'a, T> {
        P::lock(lock)
    }

    fn fatal(&self, trap: Trap) -> ! {
        panic!("{trap:?}")
    }

    fn warn(&self, warning: Warning) {
        panic!("{warning:?}")
    }

    fn copy(&self, _: usize, _: usize, _: usize) {
        unreachable!("the workloads have no blocks")
    }

    fn heap_block_class(&self) -> usize {
        unreachable!("the workloads have no blocks")
    }

    fn thread_words(&self) -> usize {
        unreachable!("the workloads have no pools")
    }

    fn call(&self, _: usize, _: usize, _: usize) -> usize {
        unreachable!("the class has no methods")
    }

    fn raise(&self, _: Id) -> ! {
        unreachable!("the class has no header count")
    }
}
