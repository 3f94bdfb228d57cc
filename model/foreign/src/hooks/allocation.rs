//! `malloc` and the related functions.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use super::accesses::require_live;
use super::status::fail_with_errno;
use crate::child;
use crate::heap::{self, ALIGNMENT, OVERFLOW_MESSAGE};
use crate::process::Exit;

/// A mapping up to this size is an allocation like any other, and so can be checked and undone.
const MAX_CHECKED_MAPPING: usize = 4 << 20;

pub(super) fn find_hook(name: &str) -> Option<*const ()> {
    bind! { name;
        "malloc" | "_Znwm" | "_Znam" | "_ZnwmRKSt9nothrow_t" | "_ZnamRKSt9nothrow_t" => malloc,
        "_ZnwmSt11align_val_t" | "_ZnamSt11align_val_t" => allocate,
        "calloc" => hook!(|count, size| allocate_zeroed(count.saturating_mul(size), ALIGNMENT)),
        "realloc" => realloc,
        "reallocarray" => hook!(|old, count, size| realloc(old, count.saturating_mul(size))),
        "aligned_alloc" | "memalign" => hook!(|alignment, size| allocate(size, alignment)),
        "posix_memalign" => posix_memalign,
        "strdup" => strdup,
        "malloc_usable_size" => usable_size,
        "free" => free,
        // Every form of `operator delete` starts with the pointer.
        _ if name.starts_with("_ZdlPv") || name.starts_with("_ZdaPv") => free,
        "mmap" | "mmap64" => mmap,
        "munmap" => munmap,
    }
}

/// Whether `address` is in the checked heap. Other memory came from an unhooked function.
fn is_in_checked_heap(address: usize) -> bool {
    heap::load_region().contains(&address) || heap::execution_region().contains(&address)
}

extern "C" fn allocate(size: usize, alignment: usize) -> usize {
    let Some(child) = child::get_current() else {
        let address = heap::allocate_at_load(size, alignment);
        return address.unwrap_or_else(|| fail_with_errno(libc::ENOMEM, 0));
    };
    child.check_timeout();
    let address = child.heap.borrow_mut().allocate(child.host.current_thread(), size, alignment);
    address.unwrap_or_else(|| Exit::OutOfMemory.exit_process())
}

extern "C" fn malloc(size: usize) -> usize {
    allocate(size, ALIGNMENT)
}

extern "C" fn posix_memalign(result: &mut usize, alignment: usize, size: usize) -> c_int {
    *result = allocate(size, alignment);
    if *result == 0 { libc::ENOMEM } else { 0 }
}

fn allocate_zeroed(size: usize, alignment: usize) -> usize {
    let address = allocate(size, alignment);
    if address != 0 {
        // SAFETY: the allocation is new, and of that size.
        unsafe { ptr::write_bytes(address as *mut u8, 0, size) };
    }
    address
}

extern "C" fn realloc(old: usize, size: usize) -> usize {
    let new = malloc(size);
    if old != 0 && new != 0 {
        validate_free(old);
        // SAFETY: both are live allocations of at least that size.
        unsafe { ptr::copy(old as *const u8, new as *mut u8, size.min(usable_size(old))) };
        free(old);
    }
    new
}

extern "C" fn strdup(text: *const c_char) -> usize {
    // SAFETY: the library passes a C string.
    let bytes = unsafe { CStr::from_ptr(text) }.to_bytes_with_nul();
    let copy = malloc(bytes.len());
    if copy != 0 {
        // SAFETY: the allocation is new, and of that size.
        unsafe { ptr::copy(bytes.as_ptr(), copy as *mut u8, bytes.len()) };
    }
    copy
}

extern "C" fn usable_size(address: usize) -> usize {
    // SAFETY: the library passes an allocation, which goes to the allocator that made it.
    unsafe {
        match is_in_checked_heap(address) {
            true => heap::size_of_allocation(address),
            false => libc::malloc_usable_size(address as *mut c_void),
        }
    }
}

extern "C" fn free(address: usize) {
    if !is_in_checked_heap(address) {
        // SAFETY: the library passes null or an allocation, and the C library made this one.
        unsafe { libc::free(address as *mut c_void) };
    } else if let Some(child) = child::get_current() {
        validate_free(address);
        child.heap.borrow_mut().free(address);
    }
}

/// Ends the execution unless the library may free `address`.
fn validate_free(address: usize) {
    let Some(child) = child::get_current().filter(|_| is_in_checked_heap(address)) else { return };
    let mut heap = child.heap.borrow_mut();
    heap.track_load_allocation(address);
    match heap.find_allocation(address).filter(|(start, it)| *start == address && !it.is_static) {
        Some((_, it)) if it.has_overflowed(address) => child.report_memory_error(OVERFLOW_MESSAGE),
        Some((_, allocation)) => require_live(&child, allocation, "freed"),
        None => child.report_memory_error("freed memory that it had not allocated"),
    }
}

/// A library with an allocator of its own gets the same addresses in every process too.
extern "C" fn mmap(
    hint: usize,
    size: usize,
    access: c_int,
    flags: c_int,
    file: c_int,
    offset: libc::off_t,
) -> *mut c_void {
    let is_plain = access == libc::PROT_READ | libc::PROT_WRITE
        && flags == libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    if is_plain && hint == 0 && (1..=MAX_CHECKED_MAPPING).contains(&size) {
        // SAFETY: `sysconf` has no preconditions.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let address = allocate_zeroed(size.next_multiple_of(page), page);
        return if address == 0 { libc::MAP_FAILED } else { address as *mut c_void };
    }
    child::get_current().inspect(|child| child.has_mapped.set(true));
    let hint = if hint == 0 { heap::choose_mapping_address(size) } else { hint };
    // SAFETY: the library's own request, with a hint that the system may ignore.
    unsafe { libc::mmap(hint as *mut c_void, size, access, flags, file, offset) }
}

/// A small mapping stays allocated, since the library may unmap it in parts, but becomes
/// inaccessible.
extern "C" fn munmap(address: usize, size: usize) -> c_int {
    match (is_in_checked_heap(address), child::get_current()) {
        // SAFETY: the library's own request, for memory outside the checked heap.
        (false, _) => unsafe { libc::munmap(address as *mut c_void, size) },
        // SAFETY: only the library uses these pages, and dropping the heap restores them.
        (true, Some(_)) => unsafe { libc::mprotect(address as *mut c_void, size, libc::PROT_NONE) },
        (true, None) => 0,
    }
}
