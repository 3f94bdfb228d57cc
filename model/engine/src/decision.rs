//! A recorded interleaving: the points where it leaves the default one.
//!
//! By default a thread runs until it waits or ends, and then the lowest-numbered thread that can
//! run does. Positions count each thread's own steps, so dropping one decision moves few others.

use std::fmt;

use archeck_reference::ThreadId;

/// How far a thread has run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// How many scheduling points it has reached.
    pub point: u32,
    /// How many optional points it has reached since the last of those.
    pub offset: u32,
}

/// One departure from the default interleaving.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Decision {
    /// `1.4>2`: when thread 1 reaches its 4th scheduling point, thread 2 runs. `1.4+3>2` switches
    /// at the 3rd optional point after that.
    Switch {
        /// The thread that was running.
        thread: ThreadId,
        /// Its position.
        position: Position,
        /// The thread that runs next.
        to: ThreadId,
    },
    /// `1.3!`: the 3rd weak compare-and-swap of thread 1 fails spuriously.
    Fail {
        /// The thread.
        thread: ThreadId,
        /// Its compare-and-swap, from 1.
        swap: u32,
    },
}

impl Decision {
    /// Reads what [`fmt::Display`] writes.
    pub fn parse(word: &str) -> Option<Self> {
        let (thread, rest) = word.split_once('.')?;
        let thread = thread.parse().ok()?;
        if let Some(swap) = rest.strip_suffix('!') {
            return Some(Self::Fail { thread, swap: swap.parse().ok()? });
        }
        let (from, to) = rest.split_once('>')?;
        let (point, offset) = from.split_once('+').unwrap_or((from, "0"));
        let position = Position { point: point.parse().ok()?, offset: offset.parse().ok()? };
        Some(Self::Switch { thread, position, to: to.parse().ok()? })
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch { thread, position: Position { point, offset: 0 }, to } => {
                write!(out, "{thread}.{point}>{to}")
            }
            Self::Switch { thread, position: Position { point, offset }, to } => {
                write!(out, "{thread}.{point}+{offset}>{to}")
            }
            Self::Fail { thread, swap } => write!(out, "{thread}.{swap}!"),
        }
    }
}
