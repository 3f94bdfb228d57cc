//! How much one execution may do. Past a limit it is inconclusive, and never clean.

use std::fmt;

/// Instructions in one execution.
pub const STEPS: u64 = 100_000_000;
/// Threads alive at once, the main thread and the queues' workers included.
pub const THREADS: usize = archeck_engine::MAX_THREADS;
/// Objects, blocks, cells and weak locals made in one execution.
pub const OBJECTS: u32 = 4_000_000;
/// Words of memory in one execution, freed ones included while they are in quarantine.
pub const WORDS: usize = archeck_engine::MAX_WORDS;
/// Nested calls and callbacks on one thread. A link of a dealloc chain takes two or three.
pub const FRAMES: usize = 500_000;

/// How many IR instructions of a compiled program count as one of the [`STEPS`].
pub const INSTRUCTIONS_PER_STEP: u64 = 16;
/// The bytes of each output stream that are kept.
pub const OUTPUT: usize = 1 << 20;
/// How often in one execution timers may fire while a thread could still run.
pub const EARLY_TIMERS: u32 = 4;
/// The length of a chain of timers, each set after the last one fired, once `main` has returned.
pub const FINAL_TIMER_ROUNDS: u32 = 100;
/// The same before then.
pub const TIMER_ROUNDS: u32 = 10_000;
/// The iterations with scheduling points after which a loop must let the other threads run.
pub const LOOP_ITERATIONS: u32 = 1 << 14;
/// The same for the readings of the clock, and for the blocks that queues submit to themselves.
pub const POLLS: u32 = 1_000;

/// What cut an execution short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    /// It ran more than [`STEPS`] instructions.
    Steps,
    /// It needed more than [`THREADS`] threads at once.
    Threads,
    /// It made more than [`OBJECTS`] objects.
    Objects,
    /// It used more than [`WORDS`] words.
    Memory,
    /// The system had no memory for its stack.
    Stack,
    /// It nested more than [`FRAMES`] calls.
    Depth,
    /// It was the only schedule tried, and still did not end in time.
    Time,
    /// So many calls overlapped that the judge could not follow them.
    ModelStates,
    /// The scenario has no statements.
    NoStatements,
    /// A transparent subject ran the named entry point on state that the host cannot see.
    HiddenState(&'static str),
    /// The subject lacks the named entry point.
    Unsupported(&'static str),
    /// The subject called the named function, or waited in the described way, out of the
    /// scheduler's control.
    Unmodelled(&'static str),
    /// The program reached something that is not modelled, which [`Unsupported`](crate::Unsupported) names.
    UnsupportedApi,
    /// Its main thread still waited after [`TIMER_ROUNDS`].
    TimerRounds,
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steps => write!(out, "an execution ran more than {STEPS} steps"),
            Self::Threads => write!(out, "an execution needed more than {THREADS} threads at once"),
            Self::Objects => write!(out, "an execution made more than {OBJECTS} objects"),
            Self::Memory => write!(out, "an execution used more than {} MiB", (WORDS * 8) >> 20),
            Self::Stack => write!(out, "the system had no memory for a deeper stack"),
            Self::Depth => write!(out, "an execution nested more than {FRAMES} calls"),
            Self::Time => write!(out, "the first execution did not end in the time given"),
            Self::ModelStates => write!(out, "too many calls overlapped for the model to follow"),
            Self::UnsupportedApi => write!(out, "the program uses something that is not supported"),
            Self::TimerRounds => {
                write!(out, "the main thread still waited after {TIMER_ROUNDS} rounds of timers")
            }
            Self::NoStatements => write!(out, "the scenario has no statements to run"),
            Self::HiddenState(name) => {
                write!(out, "the runtime is declared transparent, but {name} bypassed the host")
            }
            Self::Unsupported(name) => write!(out, "the runtime has no {name}"),
            Self::Unmodelled(name) => {
                write!(out, "the runtime used {name}, which the checker does not model")
            }
        }
    }
}
