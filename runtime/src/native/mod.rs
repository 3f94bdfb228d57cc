//! The platform that ships: bare instructions, and one runtime for the process.
//!
//! Three environment variables are read once, when they first matter:
//!
//! - `ARCHECK_MALLOC=1` takes every object from `malloc`, where a memory checker can see it.
//! - `ARCHECK_ZOMBIES=1` never frees an object, so that a later use aborts and names its class.
//! - `ARCHECK_PLAIN_LOCKS=1` never biases a lock, and so never calls `membarrier`.

mod bias;
#[cfg(test)]
#[path = "../../tests/suite/child.rs"]
mod child;
mod fork;
mod free_list;
mod heap;
mod interop;
mod lock;
mod stack;
mod thread;
pub(crate) mod typed;
pub(crate) mod unwind;
mod zombie;

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, RandomState};
use std::io::{self, Write};
use std::sync::atomic::Ordering::{self, Relaxed};
use std::sync::atomic::{self, AtomicU64};
use std::{env, fmt, mem, process, ptr};

use self::fork::Lazy;
pub use self::fork::defer_fork;
pub use self::interop::observe_if_foreign;
use self::lock::{Lock, Stripes};
use crate::association_table::Associations;
use crate::side_table::SideTable;
use crate::{
    Class, CountRequest, Id, Kind, Layout, LockName, Platform, Purpose, Runtime, TagCodec, Trap,
    Warning,
};

/// The machine that the process runs on, with the `arm64e` layout, whose class bits hold any
/// address.
#[derive(Debug)]
pub struct Native(());

const STRIPES: usize = Layout::ARM64E.stripes;

/// `Runtime::new`, evaluated at compile time, so that no entry point needs an initialization check.
static RUNTIME: Runtime<Native> = {
    let mut side_tables = [const { Lock::new(LockName::Associations, SideTable::EMPTY) }; STRIPES];
    let mut property_locks = [const { Lock::new(LockName::Associations, ()) }; STRIPES];
    let mut stripe = 0;
    while stripe < STRIPES {
        side_tables[stripe].set_name(LockName::SideTable(stripe as u8));
        property_locks[stripe].set_name(LockName::Property(stripe as u8));
        stripe += 1;
    }
    Runtime {
        platform: Native(()),
        side_tables: Stripes(side_tables),
        property_locks: Stripes(property_locks),
        associations: Lock::new(LockName::Associations, Associations::EMPTY),
    }
};

pub(crate) struct Tagging {
    obfuscator: u64,
    pub codec: TagCodec,
}

pub(crate) static TAGGING: Lazy<Tagging> = Lazy::new(|| {
    let obfuscator = RandomState::new().hash_one(0);
    Tagging { obfuscator, codec: TagCodec::new(Layout::ARM64E.tags, obfuscator) }
});

static HEAP_BLOCK: Class = Class::root(Cow::Borrowed("__NSMallocBlock__"), Kind::HeapBlock);

/// The most code between a call's return address and that of the claim after it: one move
/// between registers, and one call.
const CLAIM_DISTANCE: usize = 11;

/// The process's runtime.
///
/// # Safety
///
/// Its methods, and its platform's, use the addresses that they are given. Each must be what the
/// method expects: a live object, an aligned slot, a [`Class`] that outlives its objects, or an
/// `extern "C-unwind"` function. The caller must own each count that it releases.
#[inline(always)]
pub unsafe fn runtime() -> &'static Runtime<Native> {
    &RUNTIME
}

/// Leaks a class, and returns its address.
pub fn leak_class(class: Class) -> usize {
    Box::into_raw(Box::new(class)).expose_provenance()
}

#[inline(always)]
fn pointer<T>(address: usize) -> *mut T {
    ptr::with_exposed_provenance_mut(address)
}

fn is_enabled(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

/// Unlike `eprintln!` it does not panic if stderr is closed, which a teardown would keep retrying.
fn log_error(message: fmt::Arguments<'_>) {
    _ = writeln!(io::stderr(), "archeck: {message}");
}

fn abort(message: fmt::Arguments<'_>) -> ! {
    log_error(message);
    process::abort()
}

/// The `fork` handler that takes every lock of the runtime. [`unlock_all`] releases them.
extern "C" fn lock_all() {
    let slot = &thread::get_current().fork_guards;
    let guards = slot.take().unwrap_or_else(|| {
        // In the order in which the locks nest.
        Box::new((
            defer_fork(),
            Vec::from_iter(RUNTIME.property_locks.iter().map(|lock| lock.lock())),
            RUNTIME.associations.lock(),
            Vec::from_iter(RUNTIME.side_tables.iter().map(|lock| lock.lock())),
            free_list::lock_global_free_lists(),
            bias::lock_unused_tokens(),
        ))
    });
    slot.set(Some(guards));
}

extern "C" fn unlock_all() {
    thread::get_current().fork_guards.set(None);
}

impl Native {
    #[inline(always)]
    fn atomic(&self, address: usize) -> &AtomicU64 {
        // SAFETY: the contract of `runtime`, which is the only way to a `Native`.
        unsafe { AtomicU64::from_ptr(pointer(address)) }
    }

    fn format_object(&self, object: Id) -> String {
        // SAFETY: the runtime only reports on objects that it has just read.
        let name = unsafe { typed::get_class_name(RUNTIME.class_of(object)) };
        format!("{object:#x} of class {name}")
    }
}

impl Platform for Native {
    type Lock<T: Hash + 'static> = Lock<T>;
    type Stripes<T: Hash + 'static> = Stripes<T>;
    type Guard<'a, T: Hash + 'static> = lock::Guard<'a, T>;

    #[inline(always)]
    fn layout(&self) -> &Layout {
        &Layout::ARM64E
    }

    fn tag_obfuscator(&self) -> u64 {
        TAGGING.obfuscator
    }

    #[inline(always)]
    fn class(&self, address: usize) -> &Class {
        // SAFETY: the contract of `runtime`; an isa names a class or a zombie's record.
        unsafe {
            zombie::abort_if_zombie(address);
            &*pointer(address)
        }
    }

    #[inline(always)]
    fn heap_block_class(&self) -> usize {
        ptr::from_ref(&HEAP_BLOCK).expose_provenance()
    }

    #[inline(always)]
    fn load(&self, address: usize, order: Ordering) -> u64 {
        self.atomic(address).load(order)
    }

    #[inline(always)]
    fn store(&self, address: usize, value: u64, order: Ordering) {
        self.atomic(address).store(value, order);
    }

    #[inline(always)]
    fn compare_exchange_weak(
        &self,
        address: usize,
        current: u64,
        new: u64,
        success: Ordering,
    ) -> Result<u64, u64> {
        self.atomic(address).compare_exchange_weak(current, new, success, Relaxed)
    }

    #[inline(always)]
    fn fence(&self, order: Ordering) {
        atomic::fence(order);
    }

    #[inline(always)]
    fn read(&self, address: usize) -> u64 {
        // SAFETY: the contract of `runtime`, and no other thread is writing the word.
        unsafe { *pointer(address) }
    }

    #[inline(always)]
    fn write(&self, address: usize, value: u64) {
        // SAFETY: the contract of `runtime`, and no other thread is using the word.
        unsafe { *pointer(address) = value }
    }

    #[inline(always)]
    fn copy(&self, to: usize, from: usize, size: usize) {
        // SAFETY: `to` is a new allocation, and the size is the one that `from` declares.
        unsafe { ptr::copy_nonoverlapping(pointer::<u8>(from), pointer(to), size) }
    }

    #[inline(always)]
    fn allocate(&self, size: usize, purpose: Purpose) -> usize {
        heap::allocate(size, purpose)
    }

    #[inline(always)]
    fn free(&self, address: usize, _size: usize, purpose: Purpose) {
        // SAFETY: the runtime frees each allocation once, and does not use it again.
        unsafe { heap::free(address, purpose) }
    }

    #[inline(always)]
    fn thread_words(&self) -> usize {
        thread::get_current().words.as_ptr().expose_provenance()
    }

    fn new_lock<T: Hash + 'static>(&self, name: LockName, value: T) -> Self::Lock<T> {
        Lock::new(name, value)
    }

    #[inline(always)]
    fn lock<'a, T: Hash + 'static>(&'a self, lock: &'a Self::Lock<T>) -> Self::Guard<'a, T> {
        lock.lock()
    }

    #[inline(always)]
    fn call(&self, function: usize, first: usize, second: usize) -> usize {
        /// The last argument is the zone of `copyWithZone:`. C lets a callee ignore any of them.
        type Function = unsafe extern "C-unwind" fn(usize, usize, usize) -> usize;
        // SAFETY: the contract of `runtime`. Only a typed class has function words up to `DEALLOC`.
        unsafe {
            if function <= typed::DEALLOC {
                typed::call_method(function, first);
                return 0;
            }
            mem::transmute::<*mut (), Function>(pointer(function))(first, second, 0)
        }
    }

    #[inline(always)]
    fn with_stack_space(&self, body: impl FnOnce()) {
        stack::with_stack_space(body);
    }

    #[inline(always)]
    fn finish_on_unwind(&self, body: impl FnOnce(), remainder: impl FnMut()) {
        unwind::finish_on_unwind(body, remainder);
    }

    #[inline]
    fn forward_count_request(&self, object: Id, request: CountRequest) -> Option<u64> {
        interop::forward_count_request(object, request)
    }

    #[inline(always)]
    fn follows(&self, parked: usize, site: usize) -> bool {
        (1..=CLAIM_DISTANCE).contains(&site.wrapping_sub(parked))
    }

    #[cold]
    fn fatal(&self, trap: Trap) -> ! {
        match trap {
            Trap::WeakToDeallocating(object) => abort(format_args!(
                "cannot form a weak reference to {}, which is deallocating",
                self.format_object(object)
            )),
            Trap::BadPoolPop(token) => abort(format_args!(
                "{token:#x} is not an open autorelease pool of this thread; \
                 was an outer pool popped first?"
            )),
        }
    }

    #[cold]
    fn raise(&self, object: Id) -> ! {
        panic!("the retain count of {} is full", self.format_object(object))
    }

    #[cold]
    fn warn(&self, warning: Warning) {
        match warning {
            Warning::OverRelease(object) => {
                let object = self.format_object(object);
                log_error(format_args!("{object} was over-released in its dealloc"));
            }
            Warning::WeakSlotOverwritten { slot, object } => log_error(format_args!(
                "the weak slot at {slot:#x} should hold {}, but was overwritten directly",
                self.format_object(object)
            )),
        }
    }
}
