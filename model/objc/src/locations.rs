//! The locations, other than words and locks, on which steps conflict.

use archeck_engine::Location;
use archeck_reference::Value;

/// Everything inside a subject that is not transparent.
pub const SUBJECT: Location = Location(2);
/// The number of live objects.
pub const PEAK: Location = Location(3);
/// The deepest nesting of deallocs.
pub const DEPTH: Location = Location(4);
/// Whether the old object of the execution's address reuse is freed.
pub const REUSED_OBJECT: Location = Location(5);
/// An instruction that has not begun.
pub const INSTRUCTION: Location = Location(6);

/// The time and the timers.
pub const CLOCK: Location = Location(7);

/// What libraries keep for an owner.
pub fn contents(owner: Value) -> Location {
    Location::named(("contents", owner))
}

/// Whether the object at `address` is deallocating.
pub const fn deallocation(address: usize) -> Location {
    Location(address as u64 + 2)
}

/// The model's state of the object or slot at `address`.
pub const fn model(address: usize) -> Location {
    Location(address as u64 + 3)
}

/// Whether the word at `address` holds exactly `bits`.
pub fn equality(address: usize, bits: u64) -> Location {
    Location::named((address, bits))
}
