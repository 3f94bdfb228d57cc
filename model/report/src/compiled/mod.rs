//! What the report of a compiled program adds to that of a scenario, and what it leaves out.

mod advice;
mod causes;
mod folding;
mod labels;
mod selection;
mod stacks;

pub(crate) use self::stacks::format_inline_stack;
pub use self::stacks::format_unsupported;
