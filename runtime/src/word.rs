//! Words, and the values of an object pointer.

/// What an object variable holds: [`NIL`], a tagged pointer or the address of an object.
pub type Id = usize;

/// No object.
pub const NIL: Id = 0;

/// The invalid address that a strong store leaves in its slot while it retains the new value,
/// from objc4-950 on, so that a racing reader crashes. See [`crate::Platform::writes_store_sentinel`].
pub const STORE_SENTINEL: Id = 0x4000_0000_0000_bad0;

/// The size of a word in bytes.
pub const WORD: usize = 8;
