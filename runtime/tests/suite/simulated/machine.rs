//! A platform on one real thread. It panics at an invalid access or free, or a lock out of order.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::{BTreeMap, VecDeque};
use std::hash::Hash;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed};

use archeck_runtime::*;

const FIRST_CLASS: usize = 0x1_0000_8000;
/// The first thread's words lie here, where the low half of their address is no help to a token.
const FIRST_ALLOCATION: usize = 0x2_0000_0000;
/// Far more accesses than a test makes, so that an endless loop fails at once.
const ACCESSES: u32 = 50_000;

/// A moment at which another thread could act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Load,
    Store,
    Swap,
    Fence,
    Lock,
    Unlock,
    Call,
}

/// What the runtime has asked of the machine.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Log {
    pub steps: Vec<Step>,
    /// Every ordering but `Relaxed`.
    pub orderings: Vec<(Step, Ordering)>,
    pub locks: Vec<LockName>,
    pub marks: Vec<Mark>,
    pub warnings: Vec<Warning>,
}

pub struct Allocation {
    pub words: Vec<u64>,
    /// None for the program's own memory.
    pub purpose: Option<Purpose>,
}

type Function = Rc<dyn Fn(usize, usize) -> usize>;
type Preemption = (Step, Box<dyn FnOnce()>);

#[derive(Default)]
pub struct Machine {
    pub defect: Cell<Option<Defect>>,
    pub log: RefCell<Log>,
    pub memory: RefCell<BTreeMap<usize, Allocation>>,
    /// Each runs just before the next step of its kind, once those ahead of it have.
    pub preemptions: RefCell<VecDeque<Preemption>>,
    /// Makes the next compare-and-swap fail spuriously.
    pub fails_swap: Cell<bool>,
    /// An address, and the outdated value that loads of it return until the next acquire.
    pub stale_word: Cell<Option<(usize, u64)>>,
    /// The running thread's words.
    pub thread: Cell<usize>,
    pub next_address: Cell<usize>,
    layout: Option<Layout>,
    classes: RefCell<Vec<&'static Class>>,
    functions: RefCell<Vec<Function>>,
    held: RefCell<Vec<LockName>>,
    accesses: Cell<u32>,
}

impl Machine {
    pub fn new(layout: Layout) -> Self {
        let machine = Self { layout: Some(layout), ..Self::default() };
        machine.next_address.set(FIRST_ALLOCATION);
        machine.add_class(Class::root("heap block".into(), Kind::HeapBlock));
        machine.start_thread();
        machine
    }

    /// Goes on as a new thread.
    pub fn start_thread(&self) {
        self.thread.set(self.reserve(THREAD_WORDS * WORD, None));
    }

    pub fn add_class(&self, class: Class) -> usize {
        let mut classes = self.classes.borrow_mut();
        classes.push(Box::leak(Box::new(class)));
        FIRST_CLASS + (classes.len() - 1) * WORD
    }

    pub fn add_function(&self, function: impl Fn(usize, usize) -> usize + 'static) -> usize {
        self.functions.borrow_mut().push(Rc::new(function));
        self.functions.borrow().len()
    }

    /// No address is used twice, and a gap follows each allocation.
    pub fn reserve(&self, size: usize, purpose: Option<Purpose>) -> usize {
        assert!(size <= 1 << 16 && size.is_multiple_of(WORD), "an allocation of {size} bytes");
        let address = self.next_address.get();
        self.next_address.set(address + size.next_multiple_of(16) + 32);
        let words = vec![0; size / WORD];
        self.memory.borrow_mut().insert(address, Allocation { words, purpose });
        address
    }

    fn word(&self, address: usize) -> RefMut<'_, u64> {
        self.accesses.set(self.accesses.get() + 1);
        assert!(self.accesses.get() < ACCESSES, "an endless loop");
        RefMut::map(self.memory.borrow_mut(), |memory| {
            let below = memory.range_mut(..=address).next_back();
            let word = below.and_then(|(start, it)| it.words.get_mut((address - start) / WORD));
            word.filter(|_| address.is_multiple_of(WORD)).expect("an invalid access")
        })
    }

    /// A preemption is another thread's work, so it stays out of the log.
    fn step(&self, step: Step, order: Ordering) {
        if self.preemptions.borrow().front().is_some_and(|(due, _)| *due == step) {
            let (mut later, log) = (self.preemptions.take(), self.log.take());
            later.pop_front().unwrap().1();
            self.preemptions.replace(later);
            self.log.replace(log);
        }
        if order == Acquire {
            self.stale_word.set(None);
        }
        let mut log = self.log.borrow_mut();
        log.steps.push(step);
        log.orderings.extend((order != Relaxed).then_some((step, order)));
    }
}

pub struct Guard<'a, T> {
    machine: &'a Machine,
    name: LockName,
    value: RefMut<'a, T>,
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        self.machine.held.borrow_mut().retain(|&held| held != self.name);
        self.machine.log.borrow_mut().steps.push(Step::Unlock);
    }
}

impl Platform for Machine {
    type Lock<T: Hash + 'static> = (LockName, RefCell<T>);
    type Stripes<T: Hash + 'static> = Box<[Self::Lock<T>]>;
    type Guard<'a, T: Hash + 'static> = Guard<'a, T>;

    fn layout(&self) -> &Layout {
        self.layout.as_ref().expect("`Machine::new` sets the layout")
    }

    fn class(&self, address: usize) -> &Class {
        assert!(address.is_multiple_of(WORD), "{address:#x} is no class");
        self.classes.borrow()[(address - FIRST_CLASS) / WORD]
    }

    fn heap_block_class(&self) -> usize {
        FIRST_CLASS
    }

    fn load(&self, address: usize, order: Ordering) -> u64 {
        self.step(Step::Load, order);
        let stale = self.stale_word.get().filter(|&(stale_address, _)| stale_address == address);
        stale.map_or_else(|| self.read(address), |(_, value)| value)
    }

    fn store(&self, address: usize, value: u64, order: Ordering) {
        self.step(Step::Store, order);
        self.write(address, value);
    }

    fn compare_exchange_weak(
        &self,
        address: usize,
        current: u64,
        new: u64,
        success: Ordering,
    ) -> Result<u64, u64> {
        self.step(Step::Swap, success);
        let mut word = self.word(address);
        if self.fails_swap.take() || *word != current {
            return Err(*word);
        }
        *word = new;
        Ok(current)
    }

    fn fence(&self, order: Ordering) {
        self.step(Step::Fence, order);
    }

    fn read(&self, address: usize) -> u64 {
        *self.word(address)
    }

    fn write(&self, address: usize, value: u64) {
        *self.word(address) = value;
    }

    fn copy(&self, to: usize, from: usize, size: usize) {
        assert!(size.is_multiple_of(WORD), "a copy of {size} bytes");
        (0..size).step_by(WORD).for_each(|at| self.write(to + at, self.read(from + at)));
    }

    fn allocate(&self, size: usize, purpose: Purpose) -> usize {
        self.reserve(size, Some(purpose))
    }

    fn free(&self, address: usize, size: usize, purpose: Purpose) {
        let freed = self.memory.borrow_mut().remove(&address).expect("an invalid free");
        assert_eq!((freed.words.len() * WORD, freed.purpose), (size, Some(purpose)));
    }

    fn thread_words(&self) -> usize {
        self.thread.get()
    }

    fn new_lock<T: Hash + 'static>(&self, name: LockName, value: T) -> Self::Lock<T> {
        (name, RefCell::new(value))
    }

    fn lock<'a, T: Hash + 'static>(&'a self, (name, value): &'a Self::Lock<T>) -> Guard<'a, T> {
        self.step(Step::Lock, Relaxed);
        assert!(self.held.borrow().iter().all(|held| held < name), "a lock out of order");
        self.held.borrow_mut().push(*name);
        self.log.borrow_mut().locks.push(*name);
        Guard { machine: self, name: *name, value: value.borrow_mut() }
    }

    fn call(&self, function: usize, first: usize, second: usize) -> usize {
        self.step(Step::Call, Relaxed);
        let function = self.functions.borrow()[function - 1].clone();
        function(first, second)
    }

    fn fatal(&self, trap: Trap) -> ! {
        panic!("{trap:?}")
    }

    fn raise(&self, _: Id) -> ! {
        panic!("a full count")
    }

    fn warn(&self, warning: Warning) {
        self.log.borrow_mut().warnings.push(warning);
    }

    fn planted(&self, defect: Defect) -> bool {
        self.defect.get() == Some(defect)
    }

    fn mark(&self, mark: Mark) {
        self.log.borrow_mut().marks.push(mark);
    }

    fn unlock_unheld(&self, _: LockName) {
        panic!("an unlock too many")
    }
}
