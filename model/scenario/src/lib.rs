//! The archeck scenario language: parser, printer, lowering, generator and shrinker.
//!
//! ```
//! let program = archeck_scenario::parse("strong o = new Object; thread { use o }")?;
//! assert_eq!(program.to_string(), "strong o = new Object\nthread { use o }\n");
//! let code = archeck_scenario::lower(&program)?;
//! assert_eq!(code.functions.len(), 2);
//! # Ok::<(), archeck_scenario::Error>(())
//! ```

pub mod code;
pub mod generate;
pub mod limits;
mod lower;
mod parse;
mod print;
mod scopes;
pub mod shrink;
pub mod tree;
mod visit;
mod words;

use archeck_base::quote;
pub use archeck_base::{Error, Expectation, Span, UnknownWord};
pub use lower::lower;
pub use parse::parse;
pub use tree::{FindingKind, Layout, Program};
pub use visit::{Node, NodeMut};

type Result<T> = std::result::Result<T, Error>;

/// Checks the invariants of the front end on any text, for fuzzers and tests.
///
/// # Panics
///
/// If an error points outside the text, or a program does not print as text that parses back to it.
pub fn round_trip(source: &str) {
    let lowered = parse(source).and_then(|program| {
        let printed = program.to_string();
        // Indentation can carry a file that was near the limit over it.
        if printed.len() <= limits::SOURCE_BYTES {
            assert_eq!(parse(&printed).as_ref(), Ok(&program), "printed as:\n{printed}");
        }
        lower(&program)
    });
    if let Err(Error { span, message, .. }) = lowered {
        let quoted = source.get(span.start as usize..span.end as usize);
        assert!(quoted.is_some(), "`{message}` is at {span:?}, which is not in the text");
    }
}
