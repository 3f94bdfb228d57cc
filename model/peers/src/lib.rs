//! The shipping runtime on shuttle's and loom's own primitives, with no model and no interpreter.

mod platform;
mod primitives;
mod workloads;

#[cfg(feature = "loom")]
pub use primitives::Loom;
pub use primitives::{Primitives, Shuttle};
pub use workloads::{Kind, Workload};
