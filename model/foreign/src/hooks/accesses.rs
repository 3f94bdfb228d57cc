//! The plain reads and writes of a library that was compiled with `-fsanitize=thread`.
//!
//! Each is checked against the heap. It is also a scheduling point if the memory is shared, and is
//! being written or has been. A race is not itself a finding, since some are harmless.

use std::ffi::{c_int, c_void};
use std::rc::Rc;

use crate::child::{self, Child};
use crate::heap::{self, Allocation};
use crate::journal::Entry;
use crate::library::{Depth, WORD};

pub(super) fn find_hook(name: &str) -> Option<*const ()> {
    let bulk = bind! { name.trim_start_matches("__tsan_");
        "memcpy" | "memmove" => memmove,
        "memset" => memset,
    };
    bulk.or_else(|| {
        let name = name.strip_prefix("__tsan_")?;
        bind! { name.trim_start_matches("unaligned_").trim_start_matches("volatile_");
            "read1" => read::<1>,
            "read2" => read::<2>,
            "read4" => read::<4>,
            "read8" | "vptr_read" => read::<8>,
            "read16" => read::<16>,
            "read_range" => read_range,
            "write1" | "read_write1" => write::<1>,
            "write2" | "read_write2" => write::<2>,
            "write4" | "read_write4" => write::<4>,
            "write8" | "read_write8" | "vptr_update" => write::<8>,
            "write16" | "read_write16" => write::<16>,
            "write_range" => write_range,
        }
    })
}

extern "C" fn read<const SIZE: usize>(address: usize) {
    read_range(address, SIZE);
}

extern "C" fn write<const SIZE: usize>(address: usize) {
    write_range(address, SIZE);
}

extern "C" fn read_range(address: usize, size: usize) {
    let Some(child) = &get_instrumented(size) else { return };
    let has_changed = || child.heap.borrow().written.contains(&(address / WORD));
    // What a mutex guards cannot change under its holder, and most reads are guarded.
    if is_shared(child, address) && has_changed() && !child.holds_any_lock() {
        child.record_poll(address);
        child.yield_before_access(address);
    }
    validate_access(child, address, size, "read");
}

extern "C" fn write_range(address: usize, size: usize) {
    let Some(child) = &get_instrumented(size) else { return };
    if is_shared(child, address) {
        child.yield_before_access(address);
        child.record_progress();
    }
    validate_access(child, address, size, "wrote to");
    record_write(child, address);
}

extern "C" fn memmove(to: *mut c_void, from: *const c_void, size: usize) -> *mut c_void {
    read_range(from as usize, size);
    write_range(to as usize, size);
    // SAFETY: the library's own request.
    unsafe { libc::memmove(to, from, size) }
}

extern "C" fn memset(to: *mut c_void, byte: c_int, size: usize) -> *mut c_void {
    write_range(to as usize, size);
    // SAFETY: the library's own request.
    unsafe { libc::memset(to, byte, size) }
}

fn get_instrumented(size: usize) -> Option<Rc<Child>> {
    child::get_started().filter(|child| size > 0 && child.library.depth == Depth::Accesses)
}

/// Stacks and thread-local storage count as private, and the library's static data as shared.
fn is_shared(child: &Child, address: usize) -> bool {
    if !child.host.is_concurrent() {
        return false;
    }
    let thread = child.host.current_thread();
    let static_data = &child.library.address_range;
    match child.heap.borrow_mut().find_allocation(address) {
        Some((_, allocation)) => {
            allocation.owner.take_if(|owner| *owner != thread);
            allocation.owner.is_none()
        }
        None => heap::is_loaded_or_mapped(address) || static_data.contains(&address),
    }
}

pub(super) fn record_write(child: &Child, address: usize) {
    child.heap.borrow_mut().written.insert(address / WORD);
}

/// Ends the execution unless `address` starts `size` bytes that the library may access.
pub(super) fn validate_access(child: &Child, address: usize, size: usize, verb: &str) {
    child.check_timeout();
    let mut heap = child.heap.borrow_mut();
    if heap.is_checked(address) {
        let found = heap.find_allocation(address);
        match found.filter(|(start, it)| address - start + size <= it.size) {
            Some((_, allocation)) => require_live(child, allocation, verb),
            None => child.report_memory_error(&format!("{verb} memory outside any allocation")),
        }
    }
}

/// Ends the execution if `allocation` has been freed.
pub(super) fn require_live(child: &Child, allocation: &Allocation, verb: &str) {
    if !allocation.is_live {
        let location = &child.library.format_location();
        child.end_execution(Entry::UseAfterFree { object: allocation.object, verb, location });
    }
}
