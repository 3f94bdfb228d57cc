//! How much a check may spend.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use archeck_engine::{Budget, search};

/// The limits and settings of a check.
#[derive(Clone, Debug)]
pub struct Options {
    /// The time to search for. The default schedule gets 20 seconds if this is less, unless it is
    /// zero. It only ends the check, and changes nothing in the order of the executions.
    pub time: Duration,
    /// The most executions to run, for a result that does not depend on the machine's speed.
    pub executions: Option<u64>,
    /// Seeds the samples.
    pub seed: u64,
    /// Continues past every kind of finding.
    pub all: bool,
    /// Spends the whole budget on the exhaustive search.
    pub exhaustive: bool,
    /// How many threads to use. All but one draw samples, unless `executions` is given.
    pub jobs: usize,
    /// The most states to cache.
    pub cache_states: usize,
    /// Stops the search when it is set.
    pub stop: Option<Arc<AtomicBool>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(5),
            executions: None,
            seed: 0,
            all: false,
            exhaustive: false,
            jobs: 1,
            cache_states: search::CACHE_STATES,
            stop: None,
        }
    }
}

impl Options {
    pub(super) fn create_budget(&self, time: Duration) -> Budget {
        Budget { stop: self.stop.clone(), ..Budget::from_timeout(time) }
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.create_budget(Duration::MAX).is_exhausted()
    }
}
