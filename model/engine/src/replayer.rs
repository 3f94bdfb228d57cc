//! Replay of recorded decisions.

use archeck_reference::ThreadId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::decision::{Decision, Position};
use crate::policy::{Point, Policy};

/// The policy that follows a schedule, and skips the decisions that cannot be taken.
#[derive(Debug, Default)]
pub struct Replayer {
    switches: FxHashMap<(ThreadId, Position), ThreadId>,
    failures: FxHashSet<(ThreadId, u32)>,
}

impl Replayer {
    pub fn new(decisions: &[Decision]) -> Self {
        let mut replayer = Self::default();
        for &decision in decisions {
            match decision {
                Decision::Switch { thread, position, to } => {
                    replayer.switches.insert((thread, position), to);
                }
                Decision::Fail { thread, swap } => _ = replayer.failures.insert((thread, swap)),
            }
        }
        replayer
    }
}

impl Policy for Replayer {
    fn choose(&mut self, point: &mut Point<'_>) -> Option<ThreadId> {
        let next = self.switches.get(&(point.current(), point.get_position())).copied();
        Some(next.filter(|&to| point.enabled().contains(to)).unwrap_or(point.get_default_thread()))
    }

    fn fails_spuriously(&mut self, thread: ThreadId, swap: u32) -> bool {
        self.failures.contains(&(thread, swap))
    }

    fn uses_optional_points(&self) -> bool {
        self.switches.keys().any(|(_, position)| position.offset > 0)
    }
}
