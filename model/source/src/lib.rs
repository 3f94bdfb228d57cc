//! The front end for Objective-C and C source files.

mod advice;
mod cache;
mod clang;
mod compile_commands;
mod compiler;
pub mod directives;
mod error;
mod files;
mod flags;
mod includes;
mod library;
mod loader;
mod options;
mod parallel;
mod program;
mod recovery;
mod references;
mod saved_failure;
mod source_files;
mod suite;
mod symbol_table;
pub mod testing;

pub use clang::Limits;
pub use compiler::{CompileOptions, Compiler, EMBEDDED_HEADER_PREFIX, Unit};
pub use error::{CompileError, LoadError};
pub use files::is_unsupported_language;
pub use loader::{Loader, is_program_path, is_source_path};
pub use options::SourceOptions;
pub use program::SourceProgram;
pub use saved_failure::is_saved_failure;
pub use suite::{Suite, Test};
