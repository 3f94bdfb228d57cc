//! Objective-C's memory management on the engine: a runtime under test, the judge, Foundation and
//! libdispatch, and the check that explores a program's schedules.
//!
//! A [`Frontend`] supplies the program. Its [`Interpreter`] works through the functions of
//! [`frames`], [`calls`], [`operations`], [`creation`], [`foundation`], [`dispatch`], [`run_loop`] and
//! [`locks`]. A compiled program also has [`memory`], a [`clock`] and the [`contents`] of its libraries.
#![allow(missing_docs, reason = "archeck-checker re-exports and documents the stable items")]

mod advice;
mod builtin;
mod callbacks;
pub mod calls;
mod check;
pub mod clock;
pub mod contents;
pub mod creation;
pub mod dispatch;
pub mod entry_points;
mod finding;
pub mod foundation;
pub mod frames;
mod frontend;
mod hang;
mod host;
pub mod limits;
mod locations;
mod lock_id;
pub mod locks;
pub mod memory;
pub mod operations;
mod program;
pub mod run_loop;
mod runner;
mod saving;
mod schedule;
mod simplify;
mod source_info;
mod state;
mod threads;
pub mod trace;

pub use advice::{Advice, PropertyRace, SourceAdvice};
pub use archeck_engine::MAX_OVERLAPPING_CALLS;
pub use builtin::Builtin;
pub use check::{
    Bounds, Coverage, Options, Report, Status, check, check_with_progress, check_with_shuttle,
};
pub use finding::{
    Assumptions, Breach, Dependencies, Detail, Edge, End, Finding, Leak, LeakCause, Marks, Outcome,
    Output, Race, Unsupported, Waiter,
};
pub use frontend::{Executable, Frontend};
pub use hang::{Hang, set_hang_handler};
pub use host::subject::{Layable, Literal, Placed, Subject, Target, unsupported};
pub use host::{Exit, Host, Interpreter, Run};
pub use limits::Limit;
pub use lock_id::LockId;
pub use program::{ClassShape, CodeSummary, ProgramInfo, TAG_OBFUSCATOR};
pub use runner::{Replay, Runner};
pub use saving::write_failure_file;
pub use schedule::{AddressReuse, Schedule, Strictness, Variant};
pub use source_info::{
    CallStack, FIRST_FUNCTION_ADDRESS, MAX_CONSTANT_SIZE, Member, SourceInfo, StackFrame,
    get_constant_address,
};
pub use state::Stacks;
