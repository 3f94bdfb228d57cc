//! Runs scenarios on a runtime under every schedule, and judges it against the model.
//!
//! ```
//! use archeck_checker::{Builtin, Options, Scenario, check};
//!
//! let scenario = Scenario::parse(
//!     "global strong o = new Object
//!      repeat 2 { thread { o = nil } }",
//! )?;
//! let report = check(&Builtin, &scenario, &Options::default());
//! assert_eq!(report.findings[0].kind.name(), "over-release");
//! # Ok::<(), archeck_scenario::Error>(())
//! ```

pub mod fuzz;
pub mod minimize;
pub mod report;
mod screening;
pub mod source;
pub mod testing;

pub use archeck_arc::Scenario;
pub use archeck_engine::{
    Budget, Decision, Executor, Location, MAX_OVERLAPPING_CALLS, Point, Policy, Position, Sampler,
    Shuttle, Strategy, Threads, Workers, install_panic_hook, search, session, shuttle,
};
pub use archeck_objc::{
    AddressReuse, Assumptions, Bounds, Breach, Builtin, CallStack, ClassShape, Coverage,
    Dependencies, Detail, Edge, End, Executable, Finding, Hang, Host, Layable, Leak, LeakCause,
    Limit, Literal, LockId, Marks, Options, Outcome, Output, Placed, ProgramInfo, Race, Replay,
    Report, Runner, Schedule, StackFrame, Status, Strictness, Subject, Target, Unsupported,
    Variant, Waiter, check, check_with_progress, check_with_shuttle, entry_points, limits,
    set_hang_handler, trace, unsupported,
};
pub use archeck_reference as reference;
pub use archeck_runtime as runtime;
pub use archeck_scenario as language;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
