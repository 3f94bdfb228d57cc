//! The data types that archeck's front ends, engine and reports share.

pub mod declarations;
mod error;
mod expectation;
mod settings;
mod source;
mod words;

pub use declarations::*;
pub use error::{Error, quote};
pub use expectation::Expectation;
pub use settings::{Features, Settings};
pub use source::{Name, Span};
pub use words::{FindingKind, Heap, Layout, Timing, UnknownWord};
