//! A compiled program's memory: bytes at checked addresses. An access is a step if they are shared.

mod allocation;
mod ranges;
mod resolution;
mod words;

pub use self::allocation::*;
pub use self::ranges::*;
pub use self::words::*;
pub use crate::program::MemoryKind;
