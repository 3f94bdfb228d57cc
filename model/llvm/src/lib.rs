//! Links LLVM IR modules, and interprets them on the engine.
//!
//! [`link`] turns modules and a [`Library`] of native functions into a [`Program`]. This crate has
//! what Clang's own code generation calls: messages, ARC, blocks and exceptions. Everything that a
//! header declares is the library's, and works through a [`Context`].

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "only archeck's own crates use it")]

mod abi;
mod addresses;
mod arithmetic;
mod builtins;
mod classes;
mod code;
mod link;
mod machine;

pub use abi::{Abi, Id, Pointer, Selector, Words};
pub use addresses::{STACK_SIZE, STACK_TOP};
pub use classes::{ClassInfo, Ivar, Method, Property, Protocol};
pub use link::{LinkError, Linked, SourceFile, Sources, link};
pub use machine::{
    ClassBuilder, Context, Entry, Library, LibraryBlock, MAIN_RUN_LOOP, OmittedFile, Owner,
    Program, Variable, Variadic, create_interpreter,
};
