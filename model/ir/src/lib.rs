//! A parser for the LLVM IR text that Clang 14 and later emit for C and Objective-C.
//!
//! Typed pointers are read as `ptr`, and debug intrinsics as debug records, so a [`Module`] is the
//! same for every version. What it has no form for is kept by name, as `Unsupported`.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "the names are those of the LLVM language reference")]

mod error;
mod lexer;
mod limits;
mod literals;
mod module;
mod names;
mod parser;
mod types;

pub use error::ParseError;
pub use limits::*;
pub use module::*;
pub use parser::parse;
pub use types::*;
