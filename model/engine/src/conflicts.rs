//! Records where different tasks access one of the program's words or locks, so that a search can
//! reverse those accesses. A task is a thread, or one of several independent jobs that it runs.

use archeck_base::Span;
use archeck_reference::ThreadId;
use rustc_hash::FxHashMap;

use crate::effect::Location;
use crate::hash::digest;
use crate::machine::Machine;
use crate::order::Epoch;

/// How many sites' latest accesses are kept for each location.
const ACCESSES_PER_LOCATION: usize = 16;
/// How many of the innermost frames are part of an access's site.
const SITE_DEPTH: usize = 8;

/// An access that another task's access followed, where one of the two is a write.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    pub thread: ThreadId,
    /// The thread's scheduling point just before the access.
    pub point: u32,
    pub access: Access,
    /// A hash of the access's call stack and its `variant`.
    pub site: u64,
    /// Whether nothing ordered the two accesses. If something did, it may have been by chance.
    pub is_race: bool,
    /// Whether it is the last of several at its site.
    pub is_last: bool,
}

/// A read or write of a word, or the acquisition of a lock.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub location: Location,
    pub task: u32,
    pub span: Span,
    /// Whatever else may make one access by a statement harmless, and another not.
    pub variant: u8,
    pub is_write: bool,
    /// Two atomic accesses do not conflict.
    pub is_atomic: bool,
    /// Whether it may be unordered in a correct program, as a lock's acquisition is.
    pub is_synchronized: bool,
}

#[derive(Debug, Default)]
pub struct ConflictLog {
    accesses: FxHashMap<Location, Vec<(Conflict, Epoch)>>,
    /// For each site: its first and last race, or else its first and last conflict.
    conflicts: FxHashMap<u64, [Conflict; 2]>,
}

impl ConflictLog {
    /// The conflicts, in the order of their statements.
    pub fn into_conflicts(self) -> Vec<Conflict> {
        let mut conflicts: Vec<_> = self.conflicts.into_values().flatten().collect();
        conflicts
            .sort_unstable_by_key(|it| (it.is_last, !it.access.is_write, it.access.span, it.site));
        conflicts
    }

    /// Every access so far happens before every later one.
    pub fn clear_accesses(&mut self) {
        self.accesses.clear();
    }

    /// Records an access by the running thread, which a delay at its scheduling `point` would postpone.
    #[cold]
    pub fn record_access(&mut self, machine: &Machine, access: Access, point: u32) {
        let thread = machine.current;
        let accesses = self.accesses.entry(access.location).or_default();
        for &(earlier, epoch) in accesses.iter() {
            if (earlier.thread, earlier.access.task) != (thread, access.task)
                && (earlier.access.is_write || access.is_write)
                && !(earlier.access.is_atomic && access.is_atomic)
            {
                let conflict =
                    Conflict { is_race: !machine.order.is_after(thread, epoch), ..earlier };
                let [first, last] = self.conflicts.entry(conflict.site).or_insert([conflict; 2]);
                if conflict.is_race && !first.is_race {
                    (*first, *last) = (conflict, conflict);
                } else if conflict.is_race == first.is_race
                    && (conflict.thread, conflict.point) != (first.thread, first.point)
                {
                    *last = Conflict { is_last: true, ..conflict };
                }
            }
        }
        let frames = machine.thread().frames.iter().rev().take(SITE_DEPTH);
        let site = frames.fold(digest((access.variant, access.is_write)), |hash, it| {
            digest((hash, it.instruction))
        });
        accesses.retain(|(it, _)| it.site != site);
        if accesses.len() == ACCESSES_PER_LOCATION {
            accesses.remove(0);
        }
        let conflict = Conflict { thread, point, access, site, is_race: false, is_last: false };
        accesses.push((conflict, machine.order.epoch(thread)));
    }
}
