//! Deallocated objects that are not freed, whose isa points to a record of their class.

use super::{abort, pointer, typed};
use crate::{Id, Isa, Layout, WORD};

/// Set in a zombie's isa, which is raw. A class's address is aligned, and never has it.
const ZOMBIE: usize = 2;

struct ZombieHeader {
    object: Id,
    class: usize,
}

/// # Safety
///
/// `allocation` holds a deallocated instance or block.
pub(super) unsafe fn mark_zombie(allocation: usize) {
    // SAFETY: the allocation starts with an isa, or with the zero padding of a header word.
    unsafe {
        let has_header = *pointer::<usize>(allocation) == 0;
        let object = if has_header { allocation + 2 * WORD } else { allocation };
        let class = Isa::new(*pointer(object), &Layout::ARM64E).class();
        let header = Box::into_raw(Box::new(ZombieHeader { object, class }));
        *pointer(object) = header.expose_provenance() | ZOMBIE;
    }
}

/// # Safety
///
/// `class` was read from an isa.
#[inline(always)]
pub(super) unsafe fn abort_if_zombie(class: usize) {
    if class & ZOMBIE != 0 {
        // SAFETY: only `mark_zombie` sets that bit, and zombie headers are never freed.
        report_use(unsafe { &*pointer(class & !ZOMBIE) });
    }
}

#[cold]
fn report_use(header: &ZombieHeader) -> ! {
    // SAFETY: the class was the object's, and classes are never freed.
    let name = unsafe { typed::get_class_name(header.class) };
    abort(format_args!("use of deallocated object {:#x} of class {name}", header.object))
}
