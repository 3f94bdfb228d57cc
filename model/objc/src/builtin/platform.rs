//! The checked platform: every access, lock and callback of the runtime goes through the host.

use std::cell::{Cell, RefCell, RefMut};
use std::hash::Hash;
use std::ops::{ControlFlow, Deref, DerefMut};
use std::rc::Rc;
use std::sync::atomic::Ordering;

use archeck_base::ClassId;
use archeck_engine::{Location, digest};
use archeck_reference::RuntimeFault;
use archeck_runtime::{
    Class, Defect, Id, Layout, LockName, Mark, Platform, Purpose, Trap, WORD, Warning, block, cell,
};

use super::classes::{COPY, Classes, DEALLOC, DESTRUCT, HELPERS};
use crate::callbacks::{find_receiver, record_plain_copy};
use crate::frames::report_unsupported;
use crate::{FIRST_FUNCTION_ADDRESS, Host, LockId, TAG_OBFUSCATOR};

/// Far more words than reading the top of the pools needs.
const MAX_UNTRACKED_READS: u32 = 1000;

pub(super) struct Checked {
    pub host: Host,
    layout: &'static Layout,
    defect: Option<Defect>,
    classes: Rc<Classes>,
    writes_store_sentinel: bool,
    /// While a trace reads the pools: how many more words it may read.
    untracked_reads_left: Cell<Option<u32>>,
}

impl Checked {
    pub(super) fn new(host: Host) -> Self {
        let create_classes = || Rc::new(Classes::new(&host.scenario().classes)) as _;
        let classes = host.0.subject_cache.get_or_init(create_classes).clone();
        let writes_store_sentinel = host.state().uses_store_sentinel();
        Self {
            classes: classes.downcast().expect("only this runtime uses the cache"),
            layout: host.scenario().layout,
            defect: host.scenario().defect,
            writes_store_sentinel,
            untracked_reads_left: Cell::new(None),
            host,
        }
    }

    /// Runs code whose plain reads have no effect on the execution, and cannot fault or loop
    /// endlessly, whatever a defect has done to the memory.
    pub(super) fn read_untracked<R>(&self, read: impl FnOnce() -> R) -> R {
        self.untracked_reads_left.set(Some(MAX_UNTRACKED_READS));
        let result = read();
        self.untracked_reads_left.set(None);
        result
    }
}

pub(super) struct Lock<T> {
    name: LockName,
    value: RefCell<T>,
    /// The hash of its initial contents, once that has been asked for.
    initial_hash: Cell<Option<u64>>,
}

pub(super) struct Guard<'a, T: Hash> {
    host: &'a Host,
    lock: &'a Lock<T>,
    value: RefMut<'a, T>,
    is_changed: bool,
    /// Comes after `value`, so that the table is no longer borrowed when it is dropped.
    _recorder: UnlockRecorder<'a>,
}

/// Lets a trace see what was left under a lock.
struct UnlockRecorder<'a>(&'a Host, LockName);

impl Drop for UnlockRecorder<'_> {
    #[inline]
    fn drop(&mut self) {
        let (host, lock) = (self.0, LockId::Runtime(self.1));
        if let (LockName::SideTable(_), Ok(mut state)) =
            (self.1, host.0.scheduler.state.try_borrow_mut())
            && state.is_recording()
        {
            state.record_side_table(|object| host.with_subject(|it| it.side_entry(lock, object)));
        }
    }
}

impl<T: Hash> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Hash> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        if self.lock.initial_hash.get().is_none() {
            self.lock.initial_hash.set(Some(digest(&*self.value)));
        }
        self.is_changed = true;
        self.host.mutate();
        &mut self.value
    }
}

impl<T: Hash> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        let initial_hash = self.lock.initial_hash.get().filter(|_| self.is_changed);
        self.host
            .unlock(LockId::Runtime(self.lock.name), || Some(initial_hash? ^ digest(&*self.value)));
    }
}

impl Platform for Checked {
    type Lock<T: Hash + 'static> = Lock<T>;
    type Stripes<T: Hash + 'static> = Box<[Lock<T>]>;
    type Guard<'a, T: Hash + 'static> = Guard<'a, T>;

    #[inline]
    fn layout(&self) -> &Layout {
        self.layout
    }

    fn tag_obfuscator(&self) -> u64 {
        TAG_OBFUSCATOR
    }

    fn writes_store_sentinel(&self) -> bool {
        self.writes_store_sentinel
    }

    #[inline]
    fn class(&self, address: usize) -> &Class {
        self.classes.find(address).unwrap_or_else(|| {
            self.host.trap(RuntimeFault::Other, format!("took {address:#x} for a class"))
        })
    }

    fn heap_block_class(&self) -> usize {
        Classes::HEAP_BLOCK
    }

    fn compare_exchange_weak(
        &self,
        address: usize,
        current: u64,
        new: u64,
        success: Ordering,
    ) -> Result<u64, u64> {
        self.host.compare_exchange_weak(address, current, new, success)
    }

    fn read(&self, address: usize) -> u64 {
        match self.untracked_reads_left.get() {
            None => self.host.read(address),
            Some(0) => 0,
            Some(left) => {
                self.untracked_reads_left.set(Some(left - 1));
                self.host.read_untracked(address)
            }
        }
    }

    fn copy(&self, to: usize, from: usize, size: usize) {
        for offset in (0..size).step_by(WORD) {
            self.host.write(to + offset, self.host.read(from + offset));
        }
    }

    fn allocate(&self, size: usize, purpose: Purpose) -> usize {
        // The size is from a header, which a compiled program can overwrite.
        let min_size = match purpose {
            Purpose::Block => block::CAPTURES,
            Purpose::Cell => cell::VALUE_WITHOUT_HELPERS,
            _ => 0,
        };
        if size < min_size {
            let name =
                format!("a block or a `__block` variable whose header gives it {size} bytes");
            report_unsupported(&self.host, name);
            self.host.abort();
        }
        let address = self.host.allocate(size);
        // A forwarding pointer publishes a cell, with no help from the program.
        if purpose == Purpose::Cell {
            self.host.share(address);
        }
        address
    }

    fn free(&self, address: usize, _: usize, _: Purpose) {
        self.host.free(address);
    }

    fn new_lock<T: Hash + 'static>(&self, name: LockName, value: T) -> Lock<T> {
        Lock { name, value: RefCell::new(value), initial_hash: Cell::new(None) }
    }

    fn lock<'a, T: Hash + 'static>(&'a self, lock: &'a Lock<T>) -> Guard<'a, T> {
        self.host.lock(LockId::Runtime(lock.name));
        let (host, value) = (&self.host, lock.value.borrow_mut());
        Guard { host, lock, value, is_changed: false, _recorder: UnlockRecorder(host, lock.name) }
    }

    fn inspect<T: Hash + 'static, R>(&self, lock: &Lock<T>, read: impl FnOnce(&T) -> R) -> R {
        read(&lock.value.borrow())
    }

    #[inline]
    fn retry<S: Hash, R>(&self, carried: S, step: impl FnMut(S) -> ControlFlow<R, S>) -> R {
        self.host.retry(carried, step)
    }

    fn call(&self, function: usize, first: usize, second: usize) -> usize {
        let is_plain = |it| {
            find_receiver(&self.host, it).is_some_and(|it| self.host.scenario().is_plain(it.1))
        };
        if function == HELPERS.copy && is_plain(second)
            || function == HELPERS.dispose && is_plain(first)
        {
            self.host.trap(RuntimeFault::Other, "called a helper of a block that has none".into());
        }
        match function {
            COPY => return self.host.copy(first),
            DEALLOC => self.host.dealloc(first),
            // A compiled program's descriptors name its own helpers.
            FIRST_FUNCTION_ADDRESS.. if second != 0 => self.host.copy_helper(first, second),
            FIRST_FUNCTION_ADDRESS.. => self.host.dispose_helper(first),
            _ if function == HELPERS.copy => self.host.copy_helper(first, second),
            _ if function == HELPERS.dispose => self.host.dispose_helper(first),
            _ => self.host.destruct(first, function.wrapping_sub(DESTRUCT) as ClassId),
        }
        0
    }

    fn fatal(&self, trap: Trap) -> ! {
        let (fault, description) = match trap {
            Trap::WeakToDeallocating(_) => (RuntimeFault::TrappedWeakStore, "refused a weak store"),
            Trap::BadPoolPop(_) => (RuntimeFault::TrappedPoolPop, "refused to pop a pool"),
        };
        // Another thread may yet fail first, in some other way.
        self.host.yield_before(Location::THREADS);
        self.host.trap(fault, description.to_owned())
    }

    fn raise(&self, _: Id) -> ! {
        self.host.raise()
    }

    fn warn(&self, warning: Warning) {
        let description = match warning {
            Warning::OverRelease(_) => "logged an over-release",
            Warning::WeakSlotOverwritten { .. } => "logged an overwritten weak slot",
        };
        self.host.trap(RuntimeFault::Other, description.to_owned());
    }

    #[inline]
    fn planted(&self, defect: Defect) -> bool {
        self.defect == Some(defect)
    }

    fn record_plain_copy(&self, copy: usize, original: usize) {
        record_plain_copy(&self.host, copy, original);
    }

    fn record_plain_disposal(&self, address: usize) -> bool {
        self.host.dispose_helper(address);
        true
    }

    fn unlock_unheld(&self, lock: LockName) {
        self.host.unlock(LockId::Runtime(lock), || None);
    }

    delegate::delegate! {
        to self.host {
            fn load(&self, address: usize, order: Ordering) -> u64;
            fn store(&self, address: usize, value: u64, order: Ordering);
            fn fence(&self, order: Ordering);
            fn write(&self, address: usize, value: u64);
            fn read_slot(&self, slot: usize) -> Id;
            fn write_slot(&self, slot: usize, value: Id);
            fn slot_holds(&self, slot: usize, value: Id) -> bool;
            fn thread_words(&self) -> usize;
            fn mark(&self, mark: Mark);
        }
    }
}
