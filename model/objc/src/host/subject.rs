//! What the checker needs from a runtime.

use std::panic;
use std::time::Duration;

use archeck_base::{ClassId, IsaField, Settings};
use archeck_engine::{Executor, Shuttle};
use archeck_reference::{Holding, Profile};
use archeck_runtime::Layout;

use super::Host;
use crate::trace::{Pools, SideEntry};
use crate::{Limit, LockId};

/// A runtime that can be put under the checker: it makes a fresh [`Subject`] for each execution.
pub trait Target: Sync {
    /// What the model may expect of it.
    fn profile(&self, layout: &Layout) -> Profile;

    /// Starts an execution, with the classes of [`Host::scenario`].
    fn start(&self, host: Host) -> Box<dyn Subject>;

    /// Whether all its shared memory and locks are the [`Host`]'s, so that it is checked access by
    /// access. If not, each call is one step, except where it calls back or uses the host.
    fn is_transparent(&self) -> bool {
        false
    }

    /// Narrows the generator's settings to the programs that it can be given.
    fn restrict(&self, settings: Settings) -> Settings {
        settings
    }

    /// Tries `trials` in order, if it has a cheaper way to run many that pass, and gives the results
    /// up to the first that may not. That one is then run in the usual way.
    fn screen(&self, _trials: &[u64], _passes: &dyn Fn(u64) -> Option<u64>) -> Vec<u64> {
        Vec::new()
    }

    /// The processor time that its own code may take in one call, with 5 µs more for each earlier
    /// entry or exit. Past that the call is a hang, which is reported and ends the process: see
    /// [`set_hang_handler`](crate::set_hang_handler). With `None` there is no timeout.
    fn patience(&self) -> Option<Duration> {
        Some(Duration::from_millis(500))
    }

    /// What runs its threads.
    fn executor(&self) -> Box<dyn Executor> {
        Box::new(Shuttle)
    }
}

/// A small value that a runtime may keep in the pointer itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal<'a> {
    /// A string.
    String(&'a str),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Float(f64),
    /// Seconds since 2001.
    Date(f64),
}

/// Something with slots, as a [`Subject`] laid it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placed {
    /// The pointer that the program holds.
    pub address: usize,
    /// The address of its first slot. The others follow, a word each, and all start as nil.
    pub slots: usize,
}

/// The kinds of thing that a compiler lays out, with no call to the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layable {
    /// This many bare slots.
    Storage(usize),
    /// An immortal object whose `copy` is [`Host::copy`].
    Constant,
    /// A block that captures nothing.
    GlobalBlock,
    /// A block on the stack with this many captures, whose helpers are the [`Host`]'s.
    StackBlock(usize),
    /// A `__block` cell on the stack with one slot, whose helpers are the [`Host`]'s.
    StackCell,
}

/// Ends the execution as inconclusive, because the runtime lacks an entry point.
pub fn unsupported(entry_point: &'static str) -> ! {
    panic::resume_unwind(Box::new(Limit::Unsupported(entry_point)))
}

/// The entry points of a runtime, for one execution.
///
/// Objects, slots, keys, sites and tokens are addresses, and 0 is nil. Each method does what the
/// [`Call`](archeck_reference::Call) of the same name says. Those that a runtime leaves out end
/// an execution that needs them as inconclusive.
///
/// Only one thread runs at a time, and threads switch only between calls and inside the methods
/// of [`Host`]. Any of those may unwind.
#[allow(unused_variables, reason = "the names document the methods that have no default")]
pub trait Subject {
    /// The host that was given to [`Target::start`].
    fn host(&self) -> &Host;

    /// Makes a +1 instance. Its last release calls [`Host::dealloc`].
    fn instantiate(&self, class: ClassId) -> Placed;
    /// `objc_retain`.
    fn retain(&self, value: usize) -> usize;
    /// `objc_release`.
    fn release(&self, value: usize);
    /// `object_dispose`: calls [`Host::destruct`] for each class that has a destructor, subclass
    /// first, ends associations and weak references, and frees.
    fn dispose(&self, object: usize);

    /// Lays out something that the runtime does not allocate.
    fn lay_out(&self, what: Layable) -> Placed {
        let Layable::Storage(slots) = what else { unsupported("blocks and constants") };
        let address = self.host().allocate_static(slots * size_of::<u64>());
        Placed { address, slots: address }
    }
    /// Lays out a stack block or cell with no strong or weak slot. It may omit the helpers if it
    /// still tells the [`Host`] where they would have run.
    fn lay_out_plain(&self, what: Layable) -> Placed {
        self.lay_out(what)
    }
    /// The scope of something that was laid out has ended.
    fn end_scope(&self, address: usize) {}
    /// A cell's forwarding pointer: the address of the word that holds it.
    fn forwarding(&self, cell: usize) -> usize {
        unsupported("__block cells")
    }
    /// Where the slots are in a heap block or cell at `copy`, given the original.
    fn relocate(&self, original: Placed, copy: usize) -> Placed {
        Placed { address: copy, slots: copy + (original.slots - original.address) }
    }
    /// The value as a tagged pointer, if it fits one.
    fn tag(&self, literal: Literal<'_>) -> Option<usize> {
        None
    }
    /// The bits in a slot that lies outside the host's memory.
    fn peek(&self, slot: usize) -> usize {
        unsupported("slots outside the host's memory")
    }
    /// Sets them.
    fn poke(&self, slot: usize, bits: usize) {
        unsupported("slots outside the host's memory")
    }

    /// `retainCount`.
    fn retain_count(&self, object: usize) -> u64 {
        unsupported("retainCount")
    }
    /// `objc_autorelease`.
    fn autorelease(&self, value: usize) -> usize {
        unsupported("objc_autorelease")
    }
    /// `objc_autoreleaseReturnValue`.
    fn autorelease_return(&self, value: usize, site: usize) -> usize {
        self.autorelease(value)
    }
    /// `objc_retainAutoreleaseReturnValue`.
    fn retain_autorelease_return(&self, value: usize, site: usize) -> usize {
        self.autorelease_return(self.retain(value), site)
    }
    /// `objc_retainAutoreleasedReturnValue`.
    fn retain_returned(&self, value: usize, site: usize) -> usize {
        self.retain(value)
    }
    /// `objc_unsafeClaimAutoreleasedReturnValue`.
    fn claim_returned(&self, value: usize, site: usize) -> usize {
        value
    }
    /// `objc_autoreleasePoolPush`. A runtime with no `autorelease` need not keep pools.
    fn push_pool(&self) -> usize {
        0
    }
    /// `objc_autoreleasePoolPop`.
    fn pop_pool(&self, token: usize) {}
    /// The runtime's cleanup as a thread ends.
    fn exit_thread(&self) {}

    /// `objc_storeStrong`.
    fn store_strong(&self, slot: usize, value: usize) {
        let old = self.host().read_slot(slot);
        if old != value {
            self.host().write_slot(slot, self.retain(value));
            self.release(old);
        }
    }
    /// `objc_setProperty`. A copy calls [`Host::copy`].
    fn set_property(&self, slot: usize, value: usize, atomic: bool, copy: bool) {
        unsupported("objc_setProperty")
    }
    /// Atomic `objc_getProperty`.
    fn get_property(&self, slot: usize, site: usize) -> usize {
        unsupported("objc_getProperty")
    }

    /// `objc_initWeak` (`fresh`) or `objc_storeWeak`, or their `OrNil` forms.
    fn store_weak(&self, slot: usize, value: usize, fresh: bool, or_nil: bool) -> usize {
        unsupported("objc_storeWeak")
    }
    /// `objc_loadWeakRetained`.
    fn load_weak_retained(&self, slot: usize) -> usize {
        unsupported("objc_loadWeakRetained")
    }
    /// `objc_loadWeak`.
    fn load_weak(&self, slot: usize) -> usize {
        self.autorelease(self.load_weak_retained(slot))
    }
    /// `objc_destroyWeak`.
    fn destroy_weak(&self, slot: usize) {
        self.store_weak(slot, 0, false, true);
    }
    /// `objc_copyWeak`.
    fn copy_weak(&self, to: usize, from: usize) {
        let value = self.load_weak_retained(from);
        self.store_weak(to, value, true, true);
        self.release(value);
    }
    /// `objc_moveWeak`.
    fn move_weak(&self, to: usize, from: usize) {
        self.copy_weak(to, from);
        self.store_weak(from, 0, false, true);
    }

    /// `objc_setAssociatedObject`.
    fn set_associated(&self, owner: usize, key: usize, value: usize, how: Holding, atomic: bool) {
        unsupported("objc_setAssociatedObject")
    }
    /// `objc_getAssociatedObject`.
    fn get_associated(&self, owner: usize, key: usize) -> usize {
        unsupported("objc_getAssociatedObject")
    }
    /// `objc_removeAssociatedObjects`.
    fn remove_associations(&self, owner: usize) {
        unsupported("objc_removeAssociatedObjects")
    }

    /// `objc_retainBlock`.
    fn copy_block(&self, value: usize) -> usize {
        self.retain(value)
    }
    /// `_Block_object_assign` of a cell.
    fn retain_cell(&self, cell: usize) -> usize {
        unsupported("_Block_object_assign")
    }
    /// `_Block_object_dispose` of a cell.
    fn release_cell(&self, cell: usize) {
        unsupported("_Block_object_dispose")
    }
    /// `object_setClass`.
    fn set_class(&self, object: usize, class: ClassId) {
        unsupported("object_setClass")
    }

    /// A field of an object's isa.
    fn isa_field(&self, object: usize, field: IsaField) -> u64 {
        unsupported("packed isa")
    }
    /// The part of an object's count that is in a side table.
    fn side_count(&self, object: usize) -> u64 {
        unsupported("side table")
    }
    /// For traces: an object's entry in the side table that `lock` guards, which has just been
    /// unlocked. It must not use the host.
    fn side_entry(&self, lock: LockId, object: usize) -> Option<SideEntry> {
        None
    }
    /// For traces: the newest entries of the running thread's pools. It must not use the host.
    fn pools(&self, most: usize) -> Option<Pools<usize>> {
        None
    }
    /// Whether any of the runtime's tables still has an entry for this address.
    fn remembers(&self, object: usize) -> bool {
        false
    }
}
