//! Everything the runtime asks of the machine: memory, atomics, locks and calls into the program.
//!
//! The runtime never dereferences a pointer. All memory is 64-bit words at `usize` addresses, so
//! a platform may be bare instructions or a safe simulation with virtual addresses.

use std::hash::Hash;
use std::ops::{ControlFlow, Deref, DerefMut};
use std::sync::atomic::Ordering;

use crate::{Class, Defect, Id, Layout, Mark};

/// How many words lie at [`Platform::thread_words`].
pub const THREAD_WORDS: usize = 4;

/// What an allocation is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// An instance, which starts [`Class::prefix_size`] bytes into the allocation.
    Instance,
    /// The heap copy of a block.
    Block,
    /// The heap copy of a `__block` cell.
    Cell,
    /// A page of autorelease pool entries.
    PoolPage,
}

/// Names a lock in traces. Locks nest in the order of these variants, and stripes by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LockName {
    /// A stripe of the atomic properties' locks.
    Property(u8),
    /// The lock over all associations.
    Associations,
    /// A stripe of the side tables: counts and weak references.
    SideTable(u8),
}

/// A misuse that ends the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trap {
    /// A weak reference was formed to this deallocating object.
    WeakToDeallocating(Id),
    /// This token is not an open pool of the calling thread.
    BadPoolPop(usize),
}

/// A misuse that is logged, after which the runtime continues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Warning {
    /// This deallocating object was released with no matching retain.
    OverRelease(Id),
    /// A registered weak slot held another value at its object's dealloc.
    WeakSlotOverwritten {
        /// The address of the slot.
        slot: usize,
        /// The object that it is registered to.
        object: Id,
    },
}

/// An operation on a count that may need the object's side table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub enum CountRequest {
    /// Retains the object and gives 1, or gives 0 if it is deallocating.
    TryRetain,
    /// Releases the object.
    Release,
    /// Gives the retain count.
    Read,
}

/// The machine under a [`Runtime`](crate::Runtime). Any method may unwind.
pub trait Platform {
    /// A blocking, non-recursive lock around `T`.
    type Lock<T: Hash + 'static>;
    /// One lock for each stripe. `Box<[Self::Lock<T>]>` will do.
    type Stripes<T: Hash + 'static>: Deref<Target = [Self::Lock<T>]> + FromIterator<Self::Lock<T>>;
    /// Holds a [`Self::Lock`] until it is dropped.
    type Guard<'a, T: Hash + 'static>: DerefMut<Target = T>
    where
        Self: 'a;

    /// The bit positions, table sizes and counting scheme in force. It never changes.
    fn layout(&self) -> &Layout;
    /// The secret that tagged pointers are obfuscated with; 0 turns that off.
    fn tag_obfuscator(&self) -> u64 {
        0
    }
    /// Whether `objc_storeStrong` first writes [`crate::STORE_SENTINEL`]. It never changes.
    #[inline(always)]
    fn writes_store_sentinel(&self) -> bool {
        false
    }
    /// The class at `address`, which is 8-aligned and fits the layout's class mask.
    fn class(&self, address: usize) -> &Class;
    /// The address of a class of kind [`Kind::HeapBlock`](crate::Kind::HeapBlock).
    fn heap_block_class(&self) -> usize;

    /// An atomic load.
    fn load(&self, address: usize, order: Ordering) -> u64;
    /// An atomic store.
    fn store(&self, address: usize, value: u64, order: Ordering);
    /// A compare-and-swap that may fail spuriously. A failure is a relaxed load of the `Err`.
    fn compare_exchange_weak(
        &self,
        address: usize,
        current: u64,
        new: u64,
        success: Ordering,
    ) -> Result<u64, u64>;
    /// An atomic fence.
    fn fence(&self, order: Ordering);

    /// Reads a word that no other thread can be writing.
    fn read(&self, address: usize) -> u64;
    /// Writes a word that no other thread can be using.
    fn write(&self, address: usize, value: u64);
    /// Copies the contents of a stack block or cell into its new, unshared heap copy.
    ///
    /// Another thread may be zeroing a weak capture meanwhile. That is no race worth reporting:
    /// the copy helper replaces whatever was read there.
    fn copy(&self, to: usize, from: usize, size: usize);

    /// Reads one of the program's slots. A race on it is the program's.
    #[inline(always)]
    fn read_slot(&self, slot: usize) -> Id {
        self.load(slot, Ordering::Relaxed) as Id
    }
    /// Writes one of the program's slots. A race on it is the program's.
    #[inline(always)]
    fn write_slot(&self, slot: usize, value: Id) {
        self.store(slot, value as u64, Ordering::Relaxed);
    }
    /// The atomic setter's unlocked equality test, which races with locked writes by design.
    #[inline(always)]
    fn slot_holds(&self, slot: usize, value: Id) -> bool {
        self.read_slot(slot) == value
    }

    /// Returns `size` zeroed bytes, aligned to 16. Objects' addresses must fit 48 bits.
    ///
    /// A block need not be zeroed, as the runtime writes all of it.
    fn allocate(&self, size: usize, purpose: Purpose) -> usize;
    /// Frees what [`Self::allocate`] returned. `size` leaves out an instance's extra bytes.
    fn free(&self, address: usize, size: usize, purpose: Purpose);
    /// The address of this thread's [`THREAD_WORDS`] words, which start zeroed.
    fn thread_words(&self) -> usize;

    /// Creates an unlocked lock.
    fn new_lock<T: Hash + 'static>(&self, name: LockName, value: T) -> Self::Lock<T>;
    /// Waits for a lock.
    fn lock<'a, T: Hash + 'static>(&'a self, lock: &'a Self::Lock<T>) -> Self::Guard<'a, T>;
    /// Reads a lock's value for a report. A checked platform neither schedules nor synchronizes.
    fn inspect<T: Hash + 'static, R>(&self, lock: &Self::Lock<T>, read: impl FnOnce(&T) -> R) -> R {
        read(&self.lock(lock))
    }

    /// Runs `step` until it breaks. Every compare-and-swap or re-check loop goes through here,
    /// and `state` is all that one iteration passes to the next.
    #[inline(always)]
    fn retry<S: Hash, R>(&self, mut state: S, mut step: impl FnMut(S) -> ControlFlow<R, S>) -> R {
        loop {
            match step(state) {
                ControlFlow::Continue(next) => state = next,
                ControlFlow::Break(result) => return result,
            }
        }
    }

    /// Calls a nonzero function word of a class, block or cell. Methods and dispose helpers get
    /// `(object, 0)`, and copy helpers `(to, from)`. Only the result of a copy method is used.
    fn call(&self, function: usize, first: usize, second: usize) -> usize;
    /// Runs `body`, a teardown that may recurse to any depth.
    #[inline(always)]
    fn with_stack_space(&self, body: impl FnOnce()) {
        body();
    }
    /// Runs `body`. If that unwinds, a platform may call `remainder` until it returns, to complete
    /// the work before unwinding continues.
    #[inline(always)]
    fn finish_on_unwind(&self, body: impl FnOnce(), _remainder: impl FnMut()) {
        body();
    }
    /// If `object`, whose isa is packed, has its side count in another runtime, has that runtime
    /// serve `request`, and returns the result.
    #[inline(always)]
    fn forward_count_request(&self, _object: Id, _request: CountRequest) -> Option<u64> {
        None
    }
    /// Whether a claim at `site` comes straight after the return that parked a value at `parked`.
    #[inline(always)]
    fn follows(&self, parked: usize, site: usize) -> bool {
        parked == site
    }
    /// Ends the process.
    fn fatal(&self, trap: Trap) -> !;
    /// Throws, because the count in this object's header word is full. No lock is held afterwards.
    fn raise(&self, object: Id) -> !;
    /// Logs a misuse.
    fn warn(&self, warning: Warning);

    /// Whether the runtime should enable this planted defect.
    #[inline(always)]
    fn planted(&self, _defect: Defect) -> bool {
        false
    }
    /// Notes that a rare path was taken.
    #[inline(always)]
    fn mark(&self, _mark: Mark) {}
    /// Notes that a block or cell without helpers was copied, where a copy helper would have run.
    #[inline(always)]
    fn record_plain_copy(&self, _copy: usize, _original: usize) {}
    /// Notes the last release of a block or cell without helpers, where a dispose helper would
    /// have run. Returns whether it called into the program, as a helper does.
    #[inline(always)]
    fn record_plain_disposal(&self, _address: usize) -> bool {
        false
    }
    /// Unlocks a lock that this thread does not hold. Only planted defects do so.
    fn unlock_unheld(&self, _lock: LockName) {}
}
