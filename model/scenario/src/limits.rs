//! What a scenario may not exceed. Past any of these it is refused with an [`Error`](crate::Error).

/// The length of a file, in bytes.
pub const SOURCE_BYTES: usize = 16 << 20;

/// How deeply statements, conditions and expressions nest, all counted together. Each link of an
/// `a.b.c`, `a + b`, `not` or `else if` chain is a level. Parentheses may nest as deeply again.
///
/// Everything that walks a tree recurses, and this keeps it within a 2 MiB stack. The parser
/// enforces it; code that builds a tree must keep to it.
pub const NESTING: u32 = 128;

/// How many instructions a scenario lowers to, each capture counting as one more. A statement
/// takes a few, but an accessor is inlined once for each way in which its name is declared.
pub const INSTRUCTIONS: usize = 1 << 22;

/// How many superclasses a class has, `Object` included.
pub const SUPERCLASSES: usize = 128;

/// The width of the global queue.
pub const WORKERS: u32 = 64;

/// The count of a `repeat`, and the index of an `item`. Other integers have 64 bits and a sign.
pub const COUNT: u32 = u32::MAX;
