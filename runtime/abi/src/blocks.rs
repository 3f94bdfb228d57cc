//! The Blocks runtime.

use std::borrow::Cow;
use std::ffi::{c_char, c_int};
use std::ptr;

use archeck_runtime::{Class, Id, Kind, Platform};

/// The isa of a block literal in a stack frame.
#[unsafe(no_mangle)]
pub static _NSConcreteStackBlock: Class =
    Class::root(Cow::Borrowed("__NSStackBlock__"), Kind::StackBlock);

/// The isa of a block literal that captures nothing.
#[unsafe(no_mangle)]
pub static _NSConcreteGlobalBlock: Class =
    Class::root(Cow::Borrowed("__NSGlobalBlock__"), Kind::GlobalBlock);

/// What a helper says it captured. Any other code, such as that of a `__block` variable's own
/// helper without ARC, owns nothing.
const OBJECT: c_int = 3;
const BLOCK: c_int = 7;
const CELL: c_int = 8;
const WEAK_CELL: c_int = CELL | 16;

forward! {
    /// Copies a stack block to the heap, and retains any other object.
    fn objc_retainBlock(value: Id) -> Id => retain_block;

    /// Copies a stack block to the heap, and retains any other block.
    fn _Block_copy(block: Id) -> Id => copy_block;

    /// Releases a block.
    fn _Block_release(block: Id) => release_block;

    /// The size of a block in bytes, header included.
    fn Block_size(block: Id) -> usize => get_block_size;
}

export! { |runtime|
    /// The type encoding of a block's function, or null if the compiler recorded none.
    fn _Block_signature(block: Id) -> *const c_char {
        ptr::with_exposed_provenance(runtime.get_block_signature(block))
    }

    /// Copies one capture into a heap block.
    fn _Block_object_assign(slot: usize, value: usize, capture: c_int) {
        let owned = match capture {
            OBJECT => runtime.retain(value),
            BLOCK => runtime.copy_block(value),
            CELL | WEAK_CELL => runtime.retain_cell(value),
            _ => value,
        };
        runtime.platform().write_slot(slot, owned);
    }

    /// Releases one capture, or of a `__block` variable at the end of its scope.
    fn _Block_object_dispose(value: usize, capture: c_int) {
        match capture {
            OBJECT => runtime.release(value),
            BLOCK => runtime.release_block(value),
            CELL | WEAK_CELL => runtime.release_cell(value),
            _ => {}
        }
    }
}
