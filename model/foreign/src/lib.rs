//! Checks a shared library that exports Clang's ARC entry points.
//!
//! The library is loaded once, with its imports for memory, synchronization and thread-local
//! storage bound to hooks. Each execution then runs twice:
//!
//! 1. A forked child runs it on the library, with an OS thread for each simulated thread. It
//!    records the library's actions in a journal in shared memory.
//! 2. The parent runs it again, and replays the journal instead of calling the library. Its policy
//!    makes the same choices, and its judge gives the verdict.
//!
//! So the library's state never outlives an execution, and a crash only ends the journal. Programs
//! that pass, as most do, share one child: see `batch.rs`.
//!
//! ```no_run
//! use archeck_checker::{Options, Scenario, check};
//! use archeck_foreign::Foreign;
//!
//! // SAFETY: libobjc's constructors and class registration are sound.
//! let runtime = unsafe { Foreign::load("libobjc.so".as_ref()) }?;
//! let scenario = Scenario::parse("strong a = new Object\nweak w = a")?;
//! assert!(check(&runtime, &scenario, &Options::default()).findings.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]

// The layers, lowest first. No module imports from a later layer.
mod heap;
mod journal;
mod stack;

mod os_threads;
mod process;
mod watchdog;

mod child;
mod library;

mod blocks;
mod classes;
mod hooks;

mod loader;

mod batch;
mod executor;
mod features;
mod subject;
mod target;

pub use self::features::Gap;
pub use self::library::Depth;
pub use self::loader::Error;
pub use self::target::Foreign;
