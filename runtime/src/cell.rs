//! `__block` variables, in the layout of the Blocks ABI. Offsets are in bytes.
//!
//! Every access follows the cell's forwarding word, which a promotion points at the heap copy.
//! Nothing guards a promotion: two at once are the program's race.

use std::sync::atomic::Ordering::Release;

use crate::block::{HAS_HELPERS, Helpers, NEEDS_FREE, ONE};
use crate::{Defect, Mark, Platform, Purpose, Runtime};

/// The offset of the address of the cell that holds the variable now.
pub const FORWARDING: usize = 8;
/// The offset of the word whose low half is the flags, and whose high half is the size.
pub const FLAGS: usize = 16;
/// The offset of the variable in a cell with no helpers.
pub const VALUE_WITHOUT_HELPERS: usize = 24;
/// The offset of the variable in a cell with helpers.
pub const VALUE: usize = 40;

const KEEP: usize = 24;
const DESTROY: usize = 32;

/// A layout string follows the helpers.
const EXTENDED_LAYOUT: u64 = 1 << 28;
const LAYOUT_MASK: u64 = 0xf << 28;

const fn size(flags: u64) -> usize {
    (flags >> 32) as usize
}

impl<P: Platform> Runtime<P> {
    /// Writes the header of a stack cell of `size` bytes, header included.
    pub fn init_cell(&self, cell: usize, size: usize, helpers: Option<Helpers>) {
        self.write(cell, 0);
        self.write(cell + FORWARDING, cell);
        let flags = if helpers.is_some() { HAS_HELPERS } else { 0 };
        self.platform.write(cell + FLAGS, (size as u64) << 32 | flags);
        if let Some(Helpers { copy, dispose }) = helpers {
            self.write(cell + KEEP, copy);
            self.write(cell + DESTROY, dispose);
        }
    }

    /// `_Block_object_assign` of a cell: returns the heap cell, counted once more.
    pub fn retain_cell(&self, cell: usize) -> usize {
        let current = self.platform.read_slot(cell + FORWARDING);
        match self.increment_count(current + FLAGS) {
            Err(flags) if flags & NEEDS_FREE == 0 => self.promote(current, flags),
            _ => current,
        }
    }

    fn promote(&self, cell: usize, flags: u64) -> usize {
        self.platform.mark(Mark::CellPromotion);
        let copy = self.platform.allocate(size(flags), Purpose::Cell);
        // One count is the block's, and the other the enclosing scope's.
        let count = if self.planted(Defect::CellPromotedWithOne) { ONE } else { 2 * ONE };
        self.platform.write(copy + FLAGS, flags | NEEDS_FREE | count);
        self.write(copy + FORWARDING, copy);
        let has_helpers = flags & HAS_HELPERS != 0;
        let copied_end = match has_helpers {
            true if flags & LAYOUT_MASK == EXTENDED_LAYOUT => VALUE + crate::WORD,
            true => VALUE,
            false => size(flags),
        };
        self.platform.copy(copy + KEEP, cell + KEEP, copied_end - KEEP);
        if !self.planted(Defect::CellNotForwarded) {
            self.platform.write_slot(cell + FORWARDING, copy);
        }
        if has_helpers {
            self.platform.call(self.read(cell + KEEP), copy, cell);
        } else {
            self.platform.record_plain_copy(copy, cell);
        }
        copy
    }

    /// `_Block_object_dispose` of a cell. It does nothing to one that was never promoted.
    pub fn release_cell(&self, cell: usize) {
        let current = self.platform.read_slot(cell + FORWARDING);
        let order = self.order(Release, Defect::CellReleaseRelaxed);
        if let Some(flags) = self.decrement_count(current + FLAGS, order) {
            self.acquire_releases();
            let free = move || self.platform.free(current, size(flags), Purpose::Cell);
            if flags & HAS_HELPERS != 0 {
                let destroy = || _ = self.platform.call(self.read(current + DESTROY), current, 0);
                self.platform.finish_on_unwind(destroy, free);
            } else {
                self.platform.record_plain_disposal(current);
            }
            free();
        }
    }
}
