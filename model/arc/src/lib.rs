//! The front end for `.arc` scenarios: runs the instructions that `archeck-scenario` lowers them to.

mod advice;
mod interpreter;
mod saving;
mod scenario;

pub use saving::{attach_failure, save_failure};
pub use scenario::Scenario;
