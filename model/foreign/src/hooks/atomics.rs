//! The atomic operations of a library that was compiled with `-fsanitize=thread`.
//!
//! Each is a scheduling point. One thread runs at a time, so plain accesses then perform it, and
//! its ordering goes only into happens-before.

use std::ffi::c_int;

use super::accesses::{record_write, validate_access};
use crate::child::{self, Child};
use crate::journal::{Access, Entry};

trait Word: Copy + Eq + Into<u128> {}

impl<T: Copy + Eq + Into<u128>> Word for T {}

/// Returns the value at `pointer`. `compute` gives its replacement, the access and the ordering.
fn perform_access<T: Word>(pointer: *mut T, compute: impl FnOnce(T) -> (T, Access, c_int)) -> T {
    let (child, address) = (child::get_started(), pointer as usize);
    if let Some(child) = &child {
        child.yield_before_access(address);
        validate_access(child, address, size_of::<T>(), "accessed");
    }
    // SAFETY: the library's own access, and no other thread is running.
    let old = unsafe { pointer.read_volatile() };
    let (new, access, order) = compute(old);
    if new != old {
        // SAFETY: as above.
        unsafe { pointer.write_volatile(new) };
    }
    if let Some(child) = &child {
        record_access(child, address, access, order, (new != old).then(|| new.into() as u64));
    }
    old
}

fn record_access(child: &Child, address: usize, access: Access, order: c_int, change: Option<u64>) {
    if child.host.is_concurrent() {
        let object = || Some(child.heap.borrow_mut().find_allocation(address)?.1.object);
        let changed = change.and_then(|bits| Some((object()?, bits)));
        child.send_request(Entry::Atomic { address, access, order, changed });
    }
    if change.is_some() {
        record_write(child, address);
        child.record_progress();
    } else {
        child.record_poll(address);
    }
}

extern "C" fn fence(order: c_int) {
    child::get_started().map(|child| child.send_request(Entry::Fence(order)));
}

extern "C" fn load<T: Word>(pointer: *mut T, order: c_int) -> T {
    perform_access(pointer, |old| (old, Access::Load, order))
}

extern "C" fn store<T: Word>(pointer: *mut T, new: T, order: c_int) {
    perform_access(pointer, |_| (new, Access::Store, order));
}

extern "C" fn compare_exchange_value<T: Word>(
    pointer: *mut T,
    expected: T,
    new: T,
    success: c_int,
    failure: c_int,
) -> T {
    perform_access(pointer, |old| match old == expected {
        true => (new, Access::Update, success),
        false => (old, Access::Load, failure),
    })
}

extern "C" fn compare_exchange<T: Word, const WEAK: bool>(
    pointer: *mut T,
    expected: &mut T,
    new: T,
    success: c_int,
    failure: c_int,
) -> c_int {
    if WEAK && child::get_started().is_some_and(|child| child.send_request(Entry::WeakSwap) != 0) {
        *expected = load(pointer, failure);
        return 0;
    }
    let old = compare_exchange_value(pointer, *expected, new, success, failure);
    (std::mem::replace(expected, old) == old).into()
}

/// The hook for a read-modify-write.
macro_rules! update {
    ($type:ty, |$old:pat_param, $operand:ident| $new:expr) => {{
        extern "C" fn hook(pointer: *mut $type, $operand: $type, order: c_int) -> $type {
            perform_access(pointer, |$old| ($new, Access::Update, order))
        }
        hook
    }};
}

macro_rules! operations {
    ($name:expr, $type:ty) => {
        bind! { $name;
            "load" => load::<$type>,
            "store" => store::<$type>,
            "exchange" => update!($type, |_, new| new),
            "fetch_add" => update!($type, |old, operand| old.wrapping_add(operand)),
            "fetch_sub" => update!($type, |old, operand| old.wrapping_sub(operand)),
            "fetch_and" => update!($type, |old, operand| old & operand),
            "fetch_or" => update!($type, |old, operand| old | operand),
            "fetch_xor" => update!($type, |old, operand| old ^ operand),
            "fetch_nand" => update!($type, |old, operand| !(old & operand)),
            "compare_exchange_val" => compare_exchange_value::<$type>,
            "compare_exchange_strong" => compare_exchange::<$type, false>,
            "compare_exchange_weak" => compare_exchange::<$type, true>,
        }
    };
}

#[allow(improper_ctypes_definitions, reason = "`u128` is passed as C's `__int128` is")]
pub(super) fn find_hook(name: &str) -> Option<*const ()> {
    match name.strip_prefix("__tsan_atomic")?.split_once('_')? {
        ("", "thread_fence") => Some(fence as _),
        ("8", operation) => operations!(operation, u8),
        ("16", operation) => operations!(operation, u16),
        ("32", operation) => operations!(operation, u32),
        ("64", operation) => operations!(operation, u64),
        ("128", operation) => operations!(operation, u128),
        _ => None,
    }
}
