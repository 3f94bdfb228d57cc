//! The limits past which [`parse`](crate::parse) refuses its input.

/// The size of the text, in bytes.
pub const MAX_INPUT_SIZE: usize = 128 << 20;
/// The number of instructions and list items, such as arguments, elements and metadata fields.
/// It bounds memory, since one can be a hundred times larger than its text.
pub const MAX_NODE_COUNT: usize = 1 << 23;
/// The nesting depth of a type, a constant or a metadata node. It includes named structs.
pub const MAX_NESTING_DEPTH: usize = 128;
/// The size of a type, in bytes.
pub const MAX_TYPE_SIZE: u64 = 1 << 32;
/// The width of an integer type, in bits. It is LLVM's own limit.
pub const MAX_INTEGER_WIDTH: u32 = 1 << 23;
/// The number in a metadata reference. Larger ids are given to attachments that are written inline.
pub const MAX_METADATA_ID: u32 = (1 << 31) - 1;
