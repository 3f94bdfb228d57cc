//! When a search must stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// When to stop, even in the middle of an execution.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    /// The time at which to stop.
    pub deadline: Option<Instant>,
    /// A flag that stops the work when it is set, as by Ctrl-C.
    pub stop: Option<Arc<AtomicBool>>,
}

impl Budget {
    /// Never stops.
    pub const UNLIMITED: Self = Self { deadline: None, stop: None };

    /// Stops after `time`.
    pub fn from_timeout(time: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(time), stop: None }
    }

    /// Whether it is time to stop.
    pub fn is_exhausted(&self) -> bool {
        // The flag guards no data, so it needs no partner.
        self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
