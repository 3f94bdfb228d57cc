//! One generated program, and the schedules that it is run under.

use std::sync::Arc;

use arbitrary::Unstructured;
use archeck_runtime::Defect;
use archeck_scenario::generate::{Settings, generate, generate_seeded};
use archeck_scenario::tree::Heap;
use archeck_scenario::{FindingKind, Program};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh64::xxh64;

use crate::{End, Finding, Limit, Marks, Runner, Sampler, Scenario, Target, session};

/// The maximum number of schedules for one program.
const MAX_SCHEDULES: u64 = 16;
/// The schedules allowed per distinct set of rare paths. If threads do not interact, there is only
/// one set, and a new program finds more than further schedules would.
const SCHEDULES_PER_BEHAVIOUR: u64 = 2;
/// One schedule in this many reuses freed memory at once.
const REUSE_PERIOD: u64 = 6;
/// Instructions after which a program gets no further schedule, so that short ones get the most.
const MAX_STEPS: u64 = 2000;
/// A sequence starts with this many small programs, which are cheap and find most defects.
const SMALL_PROGRAM_COUNT: u64 = 1000;

/// A program, and the seed of its schedules.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The program.
    pub program: Arc<Program>,
    /// Whether it has no finding of its own under any schedule.
    pub legal: bool,
    /// Determines the schedules.
    pub seed: u64,
}

/// The result of running a [`Trial`].
#[derive(Clone, Debug, Default)]
pub struct TrialResult {
    /// A `divergence`, or any finding if the program is legal.
    pub failure: Option<Finding>,
    /// How many executions there were.
    pub executions: u64,
    /// How many of them exceeded a limit.
    pub cut_short: u64,
    /// The first such limit.
    pub limit: Option<Limit>,
    /// The runtime's rare paths that they took.
    pub marks: Marks,
}

impl Trial {
    /// One program in this many is racy. A program's own fault can hide the runtime's.
    pub const RACY_SHARE: u64 = 8;

    /// The trial at `index` in the sequence that `seed` determines.
    pub fn seeded(seed: u64, index: u64, settings: &Settings) -> Self {
        let seed = xxh64(&index.to_le_bytes(), seed);
        let racy = settings.racy && seed.is_multiple_of(Self::RACY_SHARE);
        let is_early = settings.directed && index < SMALL_PROGRAM_COUNT;
        let size = if is_early { settings.size.min(Settings::SMALL_SIZE) } else { settings.size };
        let program = generate_seeded(seed, &Settings { racy, size, ..*settings });
        Self { program: Arc::new(program), legal: !racy, seed }
    }

    /// Decodes a fuzzer's input. Every byte string is valid.
    ///
    /// The first byte says whether the program is concurrent and whether it is racy, so an artifact
    /// means the same whichever target wrote it. The first eight seed the schedules, and the rest
    /// are the program.
    pub fn decode(bytes: &[u8]) -> Self {
        let mut input = Unstructured::new(bytes);
        let seed: u64 = input.arbitrary().unwrap_or(0);
        let racy = (seed >> 1) % Self::RACY_SHARE == Self::RACY_SHARE - 1;
        let concurrent = Some(Self::is_concurrent(bytes));
        let program = generate(&mut input, &Settings { concurrent, racy, ..Settings::default() });
        Self { program: Arc::new(program), legal: !racy, seed }
    }

    /// Whether [`Self::decode`] gives a program with threads.
    pub fn is_concurrent(bytes: &[u8]) -> bool {
        bytes.first().is_some_and(|first| first % 2 == 1)
    }

    /// The same trial with this defect in the runtime.
    #[must_use]
    pub fn planted(mut self, defect: Option<Defect>) -> Self {
        Arc::make_mut(&mut self.program).directives.fault =
            defect.map(|defect| defect.name().into());
        self
    }

    /// Runs the program under a few schedules, some with freed memory reused, until one fails.
    /// shuttle's scheduler makes each choice.
    ///
    /// # Panics
    /// If the program does not lower. A generated one always does.
    pub fn run(&self, target: &dyn Target) -> TrialResult {
        self.run_with(target, Sampler::mixed, true)
    }

    /// The same, with the policy that `sampler` makes from a seed and a likely number of choices.
    /// `yields` is for [`Runner::yielding_to_shuttle`].
    pub fn run_with(
        &self,
        target: &dyn Target,
        sampler: fn(u64, u32) -> Sampler,
        yields: bool,
    ) -> TrialResult {
        let scenario = Scenario::from_shared(self.program.clone()).unwrap_or_else(|error| {
            panic!("{error}, in this generated program:\n{}", self.program)
        });
        // Memoization costs more than it saves over so few executions.
        let runner = Runner::new(target, &scenario).memoizing(false).yielding_to_shuttle(yields);
        let mut result = TrialResult::default();
        let (mut choices, mut steps) = (0, 0);
        let is_failure = |it: &Finding| self.legal || it.kind == FindingKind::Divergence;
        let mut behaviours = FxHashSet::default();
        session(|| {
            for index in 0..MAX_SCHEDULES {
                let seed = xxh64(&index.to_le_bytes(), self.seed);
                let heap =
                    if seed.is_multiple_of(REUSE_PERIOD) { Heap::Reuse } else { Heap::Quarantine };
                let outcome = runner.run(sampler(seed, choices), heap);
                result.executions += 1;
                result.marks |= outcome.marks;
                match outcome.end {
                    End::Found(finding) if is_failure(&finding) => {
                        result.failure = Some(*finding);
                        return;
                    }
                    End::CutShort(limit) => {
                        result.cut_short += 1;
                        result.limit.get_or_insert(limit);
                    }
                    _ => {}
                }
                choices = choices.max(outcome.choices);
                steps += outcome.steps;
                behaviours.insert(outcome.marks);
                let is_saturated = index + 1 >= SCHEDULES_PER_BEHAVIOUR * behaviours.len() as u64;
                if choices == 0 || is_saturated || steps > MAX_STEPS {
                    return;
                }
            }
        });
        result
    }
}
