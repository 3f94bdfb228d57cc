//! `malloc` and its relatives.

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::memory::find_size;

use super::errno::{EINVAL, ENOMEM, set_errno};

pub const PAGE_SIZE: u64 = 16 << 10;
/// An iOS process has less address space than this. A smaller request that exceeds the checker's
/// own limit makes the execution inconclusive.
const MAX_SIZE: u64 = 1 << 39;

pub fn define(library: &mut Library) {
    library
        .function("malloc", |context: &Context, size: u64| allocate(context, size, false))
        .function("calloc", |context: &Context, count: u64, size: u64| {
            allocate(context, count.saturating_mul(size), true)
        })
        .function("free", |context: &Context, address: Pointer| context.free(address))
        .function("realloc", reallocate)
        .function("reallocf", |context: &Context, old: Pointer, size: u64| {
            let new = reallocate(context, old, size)?;
            if new.is_null() { context.free(old).map(|()| new) } else { Ok(new) }
        })
        .function("valloc", |context: &Context, size: u64| {
            allocate_aligned(context, PAGE_SIZE, size)
        })
        .function("aligned_alloc", |context: &Context, alignment: u64, size: u64| {
            if is_valid_alignment(alignment) && size.is_multiple_of(alignment) {
                return allocate_aligned(context, alignment, size);
            }
            fail_with(context, EINVAL)
        })
        .function(
            "posix_memalign",
            |context: &Context, result: Pointer, alignment: u64, size: u64| {
                if !is_valid_alignment(alignment) {
                    return Ok(EINVAL);
                }
                match allocate_aligned(context, alignment, size)? {
                    Pointer::NULL => Ok(ENOMEM),
                    address => context.store(result, address.0).map(|()| 0),
                }
            },
        )
        // Neither size is rounded up, since the bytes past the requested size are out of bounds.
        .function("malloc_size", |context: &Context, address: Pointer| {
            Ok(find_size(context.host, address.0).unwrap_or(0))
        })
        .function("malloc_good_size", |_: &Context, size: u64| Ok(size));
}

const fn is_valid_alignment(alignment: u64) -> bool {
    alignment.is_power_of_two() && alignment >= 8
}

fn allocate(context: &Context, size: u64, is_zeroed: bool) -> Run<Pointer> {
    if size < MAX_SIZE { context.allocate(size, is_zeroed) } else { fail_with(context, ENOMEM) }
}

fn allocate_aligned(context: &Context, alignment: u64, size: u64) -> Run<Pointer> {
    if size < MAX_SIZE {
        context.allocate_aligned(size, alignment)
    } else {
        fail_with(context, ENOMEM)
    }
}

fn fail_with(context: &Context, code: i32) -> Run<Pointer> {
    set_errno(context, code).map(|()| Pointer::NULL)
}

/// It always moves the block, so that each use of the old pointer is found.
fn reallocate(context: &Context, old: Pointer, size: u64) -> Run<Pointer> {
    let new = allocate(context, size, false)?;
    if !new.is_null() {
        // If `old` is no live block, nothing is copied, and `free` reports it.
        let length = find_size(context.host, old.0).unwrap_or(0).min(size);
        context.write_bytes(new, &context.read_bytes(old, length)?)?;
        context.free(old)?;
    }
    Ok(new)
}

/// A copy of `text` with a NUL, which the program must free.
pub fn allocate_string(context: &Context, text: &[u8]) -> Run<Pointer> {
    let copy = context.allocate(text.len() as u64 + 1, true)?;
    context.write_bytes(copy, text).map(|()| copy)
}
