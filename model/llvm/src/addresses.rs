//! The pointers that stand for things outside the heap.
//!
//! Classes, protocols, string literals and singletons are tagged pointers, so the runtime never counts
//! them, and no execution has to lay them out.

use archeck_base::ClassId;
use archeck_objc::FIRST_FUNCTION_ADDRESS;

use crate::abi::Id;

/// The bits of an extended tag that the split layout never obfuscates.
const IMMORTAL_BITS: u64 = 0b11 << 62 | 0b111;
const KIND_SHIFT: u32 = 55;
const INDEX_SHIFT: u32 = 3;

/// The kinds of immortal object, each with an index into its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immortal {
    String,
    Class,
    Metaclass,
    Protocol,
    Singleton,
    /// The owner of a thread's private contents.
    Thread,
}

impl Immortal {
    const ALL: [Self; 6] =
        [Self::String, Self::Class, Self::Metaclass, Self::Protocol, Self::Singleton, Self::Thread];

    pub const fn encode(self, index: u32) -> Id {
        Id(IMMORTAL_BITS | (self as u64) << KIND_SHIFT | (index as u64) << INDEX_SHIFT)
    }

    /// Whether `address` is such an object's, or at a small offset from it.
    #[inline]
    pub fn contains(address: u64) -> bool {
        ((address >> KIND_SHIFT) ^ (IMMORTAL_BITS >> KIND_SHIFT)) < Self::ALL.len() as u64
    }

    #[inline]
    pub fn decode(id: Id) -> Option<(Self, u32)> {
        let kind = *Self::ALL.get((id.0 >> KIND_SHIFT & 0x7f) as usize)?;
        let index = (id.0 >> INDEX_SHIFT) as u32;
        (kind.encode(index) == id).then_some((kind, index))
    }
}

/// A class or its metaclass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassKey {
    pub id: ClassId,
    pub is_meta: bool,
}

impl ClassKey {
    pub const fn encode(self) -> Id {
        if self.is_meta { Immortal::Metaclass } else { Immortal::Class }.encode(self.id)
    }

    #[inline]
    pub fn decode(class: Id) -> Option<Self> {
        match Immortal::decode(class)? {
            (Immortal::Class, id) => Some(Self { id, is_meta: false }),
            (Immortal::Metaclass, id) => Some(Self { id, is_meta: true }),
            _ => None,
        }
    }
}

/// A range of addresses that point to no memory, in windows of equal size.
#[derive(Clone, Copy)]
pub struct AddressRange {
    start: u64,
    window_bits: u32,
}

/// The largest alignment that a variable can have, in bytes.
pub const MAX_ALIGNMENT: u64 = 64 << 10;
/// The functions, by their ids.
pub const FUNCTIONS: AddressRange =
    AddressRange { start: FIRST_FUNCTION_ADDRESS as u64, window_bits: 4 };
/// The variables that nothing defines.
pub const MISSING_VARIABLES: AddressRange = AddressRange { start: 1 << 44, window_bits: 20 };
/// The size of every thread's nominal stack, which is the first of those variables.
pub const STACK_SIZE: u64 = 512 << 10;
/// The address above that stack.
pub const STACK_TOP: u64 = MISSING_VARIABLES.encode(0) + STACK_SIZE;
/// The thread-local variables, until the lowering replaces their addresses.
pub const THREAD_LOCALS: AddressRange = AddressRange { start: 1 << 56, window_bits: 32 };
/// The selectors that are registered at run time, by the hashes of their names.
pub const NEW_SELECTORS: AddressRange = AddressRange { start: 1 << 57, window_bits: 3 };
/// Marks the address of a word that holds a block as a method's implementation.
pub const BLOCK_IMPLEMENTATION_BIT: u64 = 1 << 58;

impl AddressRange {
    pub const fn encode(self, index: u64) -> u64 {
        self.start | index << self.window_bits & (self.start - 1)
    }

    /// The index of the window around `address`, and the offset in it.
    #[inline]
    pub fn decode(self, address: u64) -> Option<(usize, u64)> {
        let offset = Some(address ^ self.start).filter(|&it| it < self.start)?;
        Some(((offset >> self.window_bits) as usize, offset % (1 << self.window_bits)))
    }
}
