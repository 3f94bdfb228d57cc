//! Policies that draw one schedule at random.

use archeck_reference::ThreadId;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use smallvec::SmallVec;

use crate::policy::{Point, Policy};
use crate::thread_set::{MAX_THREADS, Threads};

/// How a [`Sampler`] picks threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// At one point in `period`, any enabled thread. 1 is shuttle's `RandomScheduler`.
    Random {
        /// The mean number of steps between two draws.
        period: u32,
    },
    /// PCT (Burckhardt et al., 2010): the thread of highest priority runs, and is demoted at a few
    /// random points.
    Priorities {
        /// How many demotions there are.
        changes: u32,
        /// About how many choices an execution has.
        length: u32,
    },
    /// After partial order sampling (Yuan et al., 2018): a thread draws a new priority when it
    /// steps, and so do those about to touch the same location.
    Conflicts,
    /// Threads run bursts of runtime calls. Occasionally one stalls inside a call, while another
    /// runs a burst. Most races in a runtime need just that.
    Stalls {
        /// The mean number of steps inside calls before the first stall.
        period: u32,
        /// The mean number of calls in a burst.
        burst_length: u32,
    },
}

/// A seeded random policy, for one execution.
#[derive(Clone, Debug)]
pub struct Sampler {
    random: Xoshiro256PlusPlus,
    strategy: Strategy,
    /// One weak compare-and-swap in this many fails spuriously; 0 is none.
    spurious: u32,
    choices: u32,
    demotions: SmallVec<[u32; 4]>,
    stalled: Option<ThreadId>,
    has_stalled: bool,
    /// How many threads could run at the last choice.
    enabled_count: usize,
    /// 0 until drawn.
    priorities: [u32; MAX_THREADS],
}

impl Sampler {
    /// Follows one strategy, with no spurious failures.
    pub fn new(seed: u64, strategy: Strategy) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let demotions = match strategy {
            Strategy::Priorities { changes, length } => {
                (0..changes).map(|_| random.random_range(0..=length)).collect()
            }
            _ => SmallVec::new(),
        };
        let priorities = [0; MAX_THREADS];
        Self {
            random,
            strategy,
            spurious: 0,
            choices: 0,
            demotions,
            stalled: None,
            has_stalled: false,
            enabled_count: 0,
            priorities,
        }
    }

    /// Lets the seed pick the strategy too, and whether compare-and-swaps fail spuriously.
    /// `length` is about how many choices an execution has.
    pub fn mixed(seed: u64, length: u32) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let strategy = match random.random_range(0..8) {
            0 => Strategy::Priorities { changes: random.random_range(1..=3), length },
            1 => Strategy::Random { period: 1 << random.random_range(0..4) },
            2 => Strategy::Conflicts,
            _ => Strategy::Stalls {
                period: 3 + random.random_range(0..=length / 32),
                burst_length: 1 << random.random_range(1..8),
            },
        };
        let spurious = if random.random_ratio(1, 4) { random.random_range(2..8) } else { 0 };
        Self { spurious, ..Self::new(random.random(), strategy) }
    }

    /// Makes one weak compare-and-swap in `period` fail spuriously.
    #[must_use]
    pub fn with_spurious_failures(self, period: u32) -> Self {
        Self { spurious: period, ..self }
    }

    fn choose_highest(&mut self, enabled: Threads) -> Option<ThreadId> {
        enabled.iter().max_by_key(|&thread| {
            let priority = &mut self.priorities[usize::from(thread)];
            if *priority == 0 {
                *priority = self.random.random_range(1 << 16..u32::MAX);
            }
            *priority
        })
    }

    fn choose_random(&mut self, threads: Threads) -> Option<ThreadId> {
        threads.iter().nth(self.random.random_range(0..threads.len()))
    }

    fn choose_with_stalls(
        &mut self,
        point: &Point<'_>,
        enabled: Threads,
        period: u32,
        burst_length: u32,
    ) -> Option<ThreadId> {
        let (current, is_mid_call) = (point.current(), point.is_mid_call());
        let can_continue = enabled.contains(current);
        if let Some(stalled) = self.stalled {
            if can_continue
                && current != stalled
                && (is_mid_call || !self.random.random_ratio(1, burst_length.max(1)))
            {
                return Some(current);
            }
            self.stalled = None;
            return enabled.get_or_first(stalled);
        }
        if can_continue {
            let has_new_thread =
                std::mem::replace(&mut self.enabled_count, enabled.len()) < enabled.len();
            let steps = match is_mid_call {
                // Most races need one stall, and a second may undo it.
                true if self.has_stalled => period.saturating_mul(8),
                true => period,
                false if has_new_thread => return self.choose_random(enabled),
                false => burst_length,
            };
            if !self.random.random_ratio(1, steps.max(1)) {
                return Some(current);
            }
            self.stalled = is_mid_call.then_some(current);
            self.has_stalled |= is_mid_call;
        }
        self.choose_random(enabled.without(Threads::only(current)))
    }
}

impl Policy for Sampler {
    fn choose(&mut self, point: &mut Point<'_>) -> Option<ThreadId> {
        let (current, enabled) = (point.current(), point.limit_overlap());
        if enabled.len() == 1 {
            return enabled.first();
        }
        self.choices += 1;
        match self.strategy {
            Strategy::Random { period } => {
                if enabled.contains(current) && self.random.random_range(0..period) != 0 {
                    return Some(current);
                }
                self.choose_random(enabled)
            }
            Strategy::Priorities { .. } => {
                if let Some(rank) = self.demotions.iter().position(|&at| at == self.choices - 1) {
                    self.priorities[usize::from(current)] = 1 + rank as u32;
                }
                self.choose_highest(enabled)
            }
            Strategy::Stalls { period, burst_length } => {
                self.choose_with_stalls(point, enabled, period, burst_length)
            }
            Strategy::Conflicts => {
                let chosen = self.choose_highest(enabled)?;
                for thread in enabled.iter() {
                    if point.get_next_location(thread) == point.get_next_location(chosen) {
                        self.priorities[usize::from(thread)] = 0;
                    }
                }
                Some(chosen)
            }
        }
    }

    fn fails_spuriously(&mut self, _: ThreadId, _: u32) -> bool {
        self.spurious != 0 && self.random.random_ratio(1, self.spurious)
    }
}
