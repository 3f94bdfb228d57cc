//! Blocks, in the layout of the Blocks ABI. Offsets are in bytes.
//!
//! A heap block counts in its flags, with the orderings of any other count. The reserved half of
//! that word says which tables contain the block, so that most are freed without a lock.

use std::sync::atomic::Ordering::{self, Relaxed, Release};

use crate::{Defect, Id, Isa, Kind, Mark, NIL, Platform, Purpose, Runtime};

/// The offset of the word whose low half is the flags.
pub const FLAGS: usize = 8;
/// The offset of the function that runs the block.
pub const INVOKE: usize = 16;
/// The offset of the descriptor's address.
pub const DESCRIPTOR: usize = 24;
/// The offset of the first capture.
pub const CAPTURES: usize = 32;
/// The size of a descriptor with helpers.
pub const DESCRIPTOR_SIZE: usize = 32;

const SIZE_IN_DESCRIPTOR: usize = 8;
const COPY_IN_DESCRIPTOR: usize = 16;
const DISPOSE_IN_DESCRIPTOR: usize = 24;

/// Flag: the last release has happened.
pub const DEALLOCATING: u64 = 1;
/// Flags: the count, in units of 2. A full count saturates.
pub const COUNT_MASK: u64 = 0xfffe;
/// Flag: a heap block or heap cell.
pub const NEEDS_FREE: u64 = 1 << 24;
/// Flag: there are copy and dispose helpers.
pub const HAS_HELPERS: u64 = 1 << 25;
/// Flag: a global block.
pub const IS_GLOBAL: u64 = 1 << 28;

const HAS_SIGNATURE: u64 = 1 << 30;
pub(crate) const ONE: u64 = 2;
const COMPILER_FLAGS: u64 = 0xffff_0000;
const WEAKLY_REFERENCED: u64 = 1 << 32;
const HAS_ASSOCIATIONS: u64 = 1 << 33;

/// The function words that copy and dispose of what a block or cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Helpers {
    /// Called with the heap copy and the original.
    pub copy: usize,
    /// Called with the heap copy, before it is freed.
    pub dispose: usize,
}

/// The header of a block literal, as a compiler writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    /// A class of kind [`Kind::StackBlock`] or [`Kind::GlobalBlock`].
    pub class: usize,
    /// The function that runs it, which the runtime never calls.
    pub invoke: usize,
    /// The address of its descriptor, which must outlive every copy.
    pub descriptor: usize,
    /// Whether that descriptor has helpers.
    pub has_helpers: bool,
}

/// Whether a count is neither zero nor saturated.
#[inline]
const fn is_mutable_count(flags: u64) -> bool {
    flags & COUNT_MASK != 0 && flags & COUNT_MASK != COUNT_MASK
}

impl<P: Platform> Runtime<P> {
    /// Writes the descriptor of blocks of `size` bytes, header included.
    pub fn init_descriptor(&self, descriptor: usize, size: usize, helpers: Option<Helpers>) {
        self.write(descriptor + SIZE_IN_DESCRIPTOR, size);
        if let Some(Helpers { copy, dispose }) = helpers {
            self.write(descriptor + COPY_IN_DESCRIPTOR, copy);
            self.write(descriptor + DISPOSE_IN_DESCRIPTOR, dispose);
        }
    }

    /// Writes the header of a stack or global block at `block`.
    pub fn init_block(&self, block: usize, literal: Literal) -> Id {
        let is_global = self.platform.class(literal.class).kind == Kind::GlobalBlock;
        let flags = u64::from(is_global) * IS_GLOBAL + u64::from(literal.has_helpers) * HAS_HELPERS;
        self.write(block, literal.class);
        self.platform.write(block + FLAGS, flags);
        self.write(block + INVOKE, literal.invoke);
        self.write(block + DESCRIPTOR, literal.descriptor);
        block
    }

    /// `Block_size`: the bytes of a block, header included.
    pub fn get_block_size(&self, block: Id) -> usize {
        self.read(self.read(block + DESCRIPTOR) + SIZE_IN_DESCRIPTOR)
    }

    /// `_Block_signature`: the address of the type encoding of a block's function, or 0.
    pub fn get_block_signature(&self, block: Id) -> usize {
        let flags = self.platform.load(block + FLAGS, Relaxed);
        // It follows the helpers, or takes their offset.
        let offset = if flags & HAS_HELPERS != 0 { DESCRIPTOR_SIZE } else { COPY_IN_DESCRIPTOR };
        let address = self.read(block + DESCRIPTOR) + offset;
        if flags & HAS_SIGNATURE != 0 { self.read(address) } else { 0 }
    }

    /// `objc_retainBlock`: a new heap copy of a stack block. Anything else is retained.
    #[inline]
    pub fn retain_block(&self, value: Id) -> Id {
        if self.is_object(value) { self.copy_or_retain(value, self.isa(value)) } else { value }
    }

    #[inline]
    pub(crate) fn copy_or_retain(&self, object: Id, isa: Isa<'_>) -> Id {
        match self.kind(isa) {
            Kind::StackBlock | Kind::HeapBlock => return self.copy_block(object),
            _ => self.retain_object(object, Some(isa)),
        }
        object
    }

    /// `_Block_copy`, of nil or a block.
    #[inline]
    pub fn copy_block(&self, block: Id) -> Id {
        if block == NIL {
            return NIL;
        }
        match self.increment_count(block + FLAGS) {
            Err(flags) if flags & (NEEDS_FREE | IS_GLOBAL) == 0 => self.move_to_heap(block, flags),
            _ => block,
        }
    }

    #[inline(never)]
    fn move_to_heap(&self, block: Id, flags: u64) -> Id {
        self.platform.mark(Mark::BlockCopied);
        let descriptor = self.read(block + DESCRIPTOR);
        let size = self.read(descriptor + SIZE_IN_DESCRIPTOR);
        let copy = self.platform.allocate(size, Purpose::Block);
        self.write(copy, self.platform.heap_block_class());
        self.platform.write(copy + FLAGS, flags & COMPILER_FLAGS | NEEDS_FREE | ONE);
        self.platform.copy(copy + INVOKE, block + INVOKE, size - INVOKE);
        if flags & HAS_HELPERS != 0 {
            self.platform.call(self.read(descriptor + COPY_IN_DESCRIPTOR), copy, block);
        } else {
            self.platform.record_plain_copy(copy, block);
        }
        copy
    }

    /// `_Block_release`, of nil or a block.
    #[inline]
    pub fn release_block(&self, block: Id) {
        let order = self.order(Release, Defect::BlockReleaseRelaxed);
        if block != NIL
            && let Some(flags) = self.decrement_count(block + FLAGS, order)
        {
            if !(self.planted(Defect::PlainBlockSkipsAcquire) && flags & HAS_HELPERS == 0) {
                self.acquire_releases();
            }
            self.destroy_block(block, flags);
        }
    }

    #[inline(never)]
    fn destroy_block(&self, block: Id, flags: u64) {
        let descriptor = self.read(block + DESCRIPTOR);
        // A capture's dealloc may have added an association to the block.
        let reload_flags = move || self.platform.load(block + FLAGS, Relaxed);
        self.platform.finish_on_unwind(
            #[inline(always)]
            move || {
                if flags & HAS_HELPERS != 0 {
                    let helper = self.read(descriptor + DISPOSE_IN_DESCRIPTOR);
                    let dispose = move || _ = self.platform.call(helper, block, 0);
                    self.platform.with_stack_space(dispose);
                }
                let ran = flags & HAS_HELPERS != 0 || self.platform.record_plain_disposal(block);
                self.free_block(block, descriptor, if ran { reload_flags() } else { flags });
            },
            move || self.free_block(block, descriptor, reload_flags()),
        );
    }

    #[inline(always)]
    fn free_block(&self, block: Id, descriptor: usize, flags: u64) {
        if flags & HAS_ASSOCIATIONS != 0 {
            self.platform.with_stack_space(move || _ = self.remove_all_associations(block));
        }
        if flags & WEAKLY_REFERENCED != 0 && !self.planted(Defect::BlockSkipsWeakZeroing) {
            self.zero_weak_slots(block, &mut self.lock_stripe_of(block));
        }
        self.platform.free(block, self.read(descriptor + SIZE_IN_DESCRIPTOR), Purpose::Block);
    }

    /// Returns false if the block is deallocating.
    pub(crate) fn retain_heap_block(&self, block: Id) -> bool {
        !self.increment_count(block + FLAGS).is_err_and(|flags| flags & DEALLOCATING != 0)
    }

    pub(crate) fn flag_weak_in_block(&self, block: Id) -> bool {
        self.flag_unless(block + FLAGS, WEAKLY_REFERENCED, DEALLOCATING)
    }

    pub(crate) fn flag_block_has_associations(&self, block: Id) {
        self.flag_unless(block + FLAGS, HAS_ASSOCIATIONS, 0);
    }

    /// Adds one to the count in a block's or cell's flags, or else returns those flags.
    #[inline]
    pub(crate) fn increment_count(&self, address: usize) -> Result<(), u64> {
        let counted = |flags| is_mutable_count(flags).then(|| flags + ONE);
        self.update(address, None, Relaxed, counted).map(drop)
    }

    /// Takes one from the count in a block's or cell's flags. Returns them if it was the last, and
    /// the caller must then call `acquire_releases`.
    #[inline]
    pub(crate) fn decrement_count(&self, address: usize, order: Ordering) -> Option<u64> {
        let counted = |flags| {
            let last = if flags & COUNT_MASK == ONE { DEALLOCATING } else { 0 };
            is_mutable_count(flags).then(|| (flags - ONE) | last)
        };
        let (_, flags) = self.update(address, None, order, counted).ok()?;
        (flags & DEALLOCATING != 0).then_some(flags)
    }
}
