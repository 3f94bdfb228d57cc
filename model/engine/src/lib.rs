//! Simulated threads, checked memory, and the searches over their schedules.
//!
//! The engine knows no language and no runtime. A [`Simulation`] owns a
//! [`Machine`], and tells it of each access and each scheduling point.
#![allow(missing_docs, reason = "archeck-checker re-exports and documents the stable items")]

mod budget;
mod conflicts;
mod decision;
mod effect;
mod executor;
mod fingerprint;
mod hash;
mod heap;
mod locks;
mod machine;
mod memory;
mod order;
mod panics;
mod plan;
mod policy;
mod replayer;
mod reversal;
mod sampling;
mod scheduler;
pub mod search;
mod simulation;
mod symmetry;
mod thread_set;
mod timeout;

pub use budget::Budget;
pub use conflicts::{Access, Conflict, ConflictLog};
pub use decision::{Decision, Position};
pub use effect::{Effect, Location, Touch};
pub use executor::{Executor, Shuttle, Workers, session};
pub use hash::{Digest, digest};
pub use heap::{
    Allocation, MAX_WORDS, WordIndex, is_sparse_address, predict_sparse_addresses, strip_tag,
};
pub use machine::{Frame, InstructionId, Machine, Wait};
pub use order::{Epoch, Mode, Origin};
pub use panics::{capture_panics, describe_panic, install_panic_hook};
pub use plan::{LONG_EXECUTION, Method, Pass, Plan};
pub use policy::{MAX_OVERLAPPING_CALLS, Point, Policy};
pub use replayer::Replayer;
pub use reversal::Urgency;
pub use sampling::{Sampler, Strategy};
pub use scheduler::Scheduler;
pub use shuttle;
pub use simulation::Simulation;
pub use thread_set::{MAX_THREADS, Threads};
pub use timeout::{ProcessorClock, TICK, Timer, Watch};
