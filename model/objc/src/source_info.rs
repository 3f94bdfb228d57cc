//! What the checker knows of a program that was compiled from C or Objective-C.

use std::sync::Arc;

use archeck_base::{ClassId, NameId, Ownership, Span};
use archeck_engine::InstructionId;
use rustc_hash::FxHashMap;

/// Functions have addresses from here, which point to no memory.
pub const FIRST_FUNCTION_ADDRESS: usize = 1 << 45;
/// Constant data has addresses from here, outside the heap, so that no execution has to lay it out.
const CONSTANTS_START: u64 = 1 << 46;
const CONSTANT_WINDOW_BITS: u32 = 22;
/// The size limit of a constant, which is also the unused space before it.
pub const MAX_CONSTANT_SIZE: u64 = 1 << (CONSTANT_WINDOW_BITS - 2);

/// A call stack, innermost frame first, without library frames or those that a compiler generates.
pub type CallStack = Arc<[StackFrame]>;

/// One frame of a [`CallStack`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackFrame {
    /// The line that it is running.
    pub span: Span,
    /// Its function, as in `-[Cache objectForKey:]` or `block in main`.
    pub function: Arc<str>,
}

/// Such a program has byte-addressed memory, call stacks, a clock, and globals that are never leaks.
#[derive(Debug, Default)]
pub struct SourceInfo {
    /// Each function's name after its first instruction, in order.
    pub functions: Vec<(InstructionId, Arc<str>)>,
    /// How many of the first classes are the libraries' own.
    pub library_class_count: ClassId,
    /// The class of the blocks that the libraries create, which are never reported as leaks.
    pub library_block_class: ClassId,
    /// Each class's own instance variables.
    pub class_members: Vec<Vec<Member>>,
    /// Each record's captures, or its `__block` variable.
    pub record_members: Vec<Vec<Member>>,
    /// The names and bytes of the constants, by the index in [`get_constant_address`].
    pub constants: Vec<(NameId, Box<[u8]>)>,
    /// How reports write the tagged values that stand for classes, literals and singletons.
    pub tagged_labels: FxHashMap<u64, String>,
    /// Whether the program may test a lock without waiting, which makes each unlock observable.
    pub tests_locks: bool,
}

/// A named part of an object.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: NameId,
    /// In bytes, from the object's address.
    pub offset: u32,
    pub size: u32,
    pub ownership: Ownership,
    /// For a capture, its first use in the block.
    pub span: Span,
}

pub const fn get_constant_address(index: usize) -> u64 {
    CONSTANTS_START + ((index as u64) << CONSTANT_WINDOW_BITS) + MAX_CONSTANT_SIZE
}

impl SourceInfo {
    /// The name and bytes of the constant that `address` is in or near, and the offset in it.
    #[inline]
    pub(crate) fn find_constant(&self, address: u64) -> Option<(NameId, &[u8], i64)> {
        let index = (address.wrapping_sub(CONSTANTS_START) >> CONSTANT_WINDOW_BITS) as usize;
        let (name, bytes) = self.constants.get(index)?;
        Some((*name, bytes, address.wrapping_sub(get_constant_address(index)) as i64))
    }

    /// The bytes from `address` to the end of its constant.
    #[inline]
    pub fn get_constant_bytes(&self, address: u64) -> Option<&[u8]> {
        self.find_constant(address).and_then(|(_, bytes, offset)| bytes.get(offset as usize..))
    }

    /// A little-endian integer of at most 8 bytes in a constant.
    #[inline]
    pub fn read_constant(&self, address: u64, size: usize) -> Option<u64> {
        let bytes = self.get_constant_bytes(address)?.get(..size)?;
        Some(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }
}
