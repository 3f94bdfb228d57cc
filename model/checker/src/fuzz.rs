//! Compares a runtime with the model on generated programs.
//!
//! A [`Trial`] is one program and its schedules, from a seed or from a fuzzer's bytes. A
//! [`Campaign`] runs trials until it finds a failure or reaches a limit.

mod collector;
mod trial;

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use archeck_runtime::Defect;
use archeck_scenario::generate::Settings;

use self::collector::{Batch, BatchCollector};
pub use self::trial::{Trial, TrialResult};
use crate::minimize::{Reproducer, TIME_CAP};
use crate::screening::screen_trials;
use crate::{Limit, Marks, Sampler, Status, Target, session};

/// The number of programs that a job claims at a time.
const BATCH_SIZE: u64 = 64;

/// A run of generated programs.
///
/// Program `i` and its schedules depend only on the seed and `i`, and results are taken in that
/// order, so the number of jobs changes nothing but the speed.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// Determines the programs and their schedules.
    pub seed: u64,
    /// The generator's settings. With `racy`, one program in [`Trial::RACY_SHARE`] is racy.
    pub settings: Settings,
    /// The defect to plant.
    pub fault: Option<Defect>,
    /// How many programs there are, in all shards together.
    pub programs: Option<u64>,
    /// When to start no more programs, and to stop minimizing a hang.
    pub time: Option<Duration>,
    /// How long each failure may be minimized.
    pub minimize_time: Duration,
    /// How many threads run programs.
    pub jobs: NonZeroUsize,
    /// Which of the programs to run.
    pub shard: Shard,
    /// Whether to continue after a failure, and report each distinct one.
    pub keep_going: bool,
}

/// Every `count`th program, starting with the `index`th.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1 to `count`.
    pub index: u64,
    /// How many shards there are.
    pub count: u64,
}

/// A campaign's counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Programs run.
    pub programs: u64,
    /// Their executions.
    pub executions: u64,
    /// The executions that exceeded a limit, and so are inconclusive.
    pub cut_short: u64,
    /// The limit that the first of those exceeded.
    pub limit: Option<Limit>,
    /// The programs that failed, including duplicates.
    pub failed: u64,
    /// The runtime's rare paths that were taken.
    pub marks: Marks,
}

/// A `divergence`, or any finding in a legal program.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The program's index in the campaign, from 0.
    pub index: u64,
    /// The minimized program and schedule.
    pub reproducer: Reproducer,
    /// Whether it failed again when replayed. If not, the runtime is not deterministic, and the
    /// reproducer is the program as it was generated.
    pub replayed: bool,
}

/// A notification from a running campaign.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Some more programs have run.
    Progress(&'a Totals),
    /// A failure with a new signature has been minimized.
    Failure(&'a Failure),
}

/// How a campaign ended.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The final counters.
    pub totals: Totals,
    /// The distinct failures, in the order of their programs.
    pub failures: Vec<Failure>,
}

impl Summary {
    /// A campaign passes only if it ran a program, and every execution ran to its end.
    pub fn status(&self) -> Status {
        if !self.failures.is_empty() {
            Status::Failed
        } else if self.totals.programs == 0 || self.totals.cut_short > 0 {
            Status::Inconclusive
        } else {
            Status::Passed
        }
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl Default for Campaign {
    fn default() -> Self {
        Self {
            seed: 0,
            settings: Settings { racy: true, ..Settings::default() },
            fault: None,
            programs: None,
            time: None,
            minimize_time: TIME_CAP,
            jobs: NonZeroUsize::MIN,
            shard: Shard::default(),
            keep_going: false,
        }
    }
}

impl Campaign {
    /// The program at `index`.
    pub fn trial(&self, index: u64) -> Trial {
        Trial::seeded(self.seed, index, &self.settings).planted(self.fault)
    }

    /// Runs until a limit is reached, a failure ends it, or `stop` is set.
    pub fn run(
        &self,
        target: &dyn Target,
        stop: &AtomicBool,
        report: &mut (dyn FnMut(Event<'_>) + Send),
    ) -> Summary {
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        let collector = Mutex::new(BatchCollector::new(self, target, deadline, report));
        // Relaxed is enough for both: the collector's lock synchronizes the results.
        let next_batch = AtomicU64::new(0);
        let end = AtomicU64::new(self.programs.unwrap_or(u64::MAX));
        let has_time =
            || !stop.load(Relaxed) && deadline.is_none_or(|deadline| Instant::now() < deadline);
        let should_run = |index: &u64| *index < end.load(Relaxed) && has_time();
        let run_job = || {
            loop {
                let number = next_batch.fetch_add(1, Relaxed);
                let mut batch = Batch::default();
                let indexes: Vec<_> = self.list_indexes(number).take_while(should_run).collect();
                let run = |index| self.trial(index).run_with(target, Sampler::mixed, false);
                let passes = |index| {
                    let result = should_run(&index).then(|| run(index))?;
                    (result.failure.is_none() && result.cut_short == 0).then_some(result.executions)
                };
                session(|| {
                    // Read before screening, so that a failure which outlasts the deadline there
                    // is still run again and reported.
                    let mut had_time = true;
                    for (index, passed) in screen_trials(target, &indexes, &passes) {
                        let result = match passed {
                            Some(executions) => TrialResult { executions, ..Default::default() },
                            None if had_time && index < end.load(Relaxed) => run(index),
                            None => break,
                        };
                        had_time = passed.is_some() || has_time();
                        if batch.add(index, result) && !self.keep_going {
                            end.fetch_min(index, Relaxed);
                        }
                    }
                });
                let is_last = batch.totals.programs < BATCH_SIZE;
                collector.lock().expect("another job panicked").add_batch(number, batch);
                if is_last {
                    return;
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.jobs.get() {
                scope.spawn(run_job);
            }
            run_job();
        });
        collector.into_inner().expect("a job panicked").summary
    }

    fn list_indexes(&self, batch: u64) -> impl Iterator<Item = u64> {
        let Shard { index, count } = self.shard;
        let positions = batch * BATCH_SIZE..(batch + 1) * BATCH_SIZE;
        let offset = index.saturating_sub(1);
        positions.map_while(move |position| position.checked_mul(count)?.checked_add(offset))
    }
}
