//! Searches that enumerate a program's schedules in order, one execution at a time.

mod bounded;
mod external;
mod reduced;

pub use self::bounded::Bounded;
pub use self::external::External;
pub use self::reduced::Reduced;
use crate::policy::Policy;

/// A policy that visits every schedule of some set, each execution replaying a prefix of the last.
pub trait Search: Policy {
    /// Prepares the next execution, or returns false if the set is exhausted.
    fn advance(&mut self) -> bool;
}

/// How many states a search caches by default: about half a gigabyte.
/// Past that it explores again what it cannot cache, which costs only time.
pub const CACHE_STATES: usize = 14_000_000;
