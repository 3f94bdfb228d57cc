//! Blocks and `__block` cells, laid out as Clang's Block ABI says.

use crate::child;
use crate::journal::Entry;
use crate::library::{Symbol, WORD};

/// The byte offset of the first slot in a block, and in a cell.
pub(crate) const BLOCK_HEADER: usize = 4 * WORD;
pub(crate) const CELL_HEADER: usize = 5 * WORD;
/// The byte offset of a cell's forwarding pointer.
pub(crate) const FORWARDING_OFFSET: usize = WORD;
/// The flag for a cell in `_Block_object_assign` and `_Block_object_dispose`.
pub(crate) const FIELD_IS_BYREF: usize = 8;

const HAS_HELPERS: u32 = 1 << 25;
const IS_GLOBAL: u32 = 1 << 28;

#[repr(C)]
pub(crate) struct Block {
    isa: usize,
    flags: u32,
    reserved: u32,
    invoke: usize,
    descriptor: &'static Descriptor,
}

#[repr(C)]
struct Descriptor {
    reserved: usize,
    size: usize,
    helpers: Helpers,
}

#[repr(C)]
pub(crate) struct Cell {
    isa: usize,
    forwarding: usize,
    flags: u32,
    size: u32,
    helpers: Helpers,
}

#[repr(C)]
struct Helpers {
    copy: extern "C" fn(usize, usize),
    dispose: extern "C" fn(usize),
}

const _: () = assert!(size_of::<Block>() == BLOCK_HEADER && size_of::<Cell>() == CELL_HEADER);

const HELPERS: Helpers = Helpers { copy: copy_helper, dispose: dispose_helper };

extern "C" fn copy_helper(to: usize, from: usize) {
    let child = child::expect_current();
    child.heap.borrow_mut().record_object(to);
    child.run_callback(Entry::CopyHelper { to, from });
}

extern "C" fn dispose_helper(record: usize) {
    child::expect_current().run_callback(Entry::DisposeHelper(record));
}

impl Block {
    /// A stack block with `captures` slots, or a global block for `None`.
    pub fn new(captures: Option<usize>) -> Self {
        let (class, flags) = match captures {
            Some(_) => (Symbol::_NSConcreteStackBlock, HAS_HELPERS),
            None => (Symbol::_NSConcreteGlobalBlock, IS_GLOBAL),
        };
        let size = BLOCK_HEADER + captures.unwrap_or(0) * WORD;
        let descriptor = Box::leak(Box::new(Descriptor { reserved: 0, size, helpers: HELPERS }));
        let isa = child::expect_current().get_export(class);
        Self { isa, flags, reserved: 0, invoke: 0, descriptor }
    }
}

impl Cell {
    /// A cell with one slot, which is to be written at `address`.
    pub fn new(address: usize) -> Self {
        let size = (CELL_HEADER + WORD) as u32;
        Self { isa: 0, forwarding: address, flags: HAS_HELPERS, size, helpers: HELPERS }
    }
}
