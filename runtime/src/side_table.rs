//! What one stripe's lock guards: counts that do not fit an isa, and weak references.

use crate::table::Table;
use crate::weak_table::WeakTable;
use crate::{Id, Platform};

/// An object's record in a side table. Only objects with a raw isa use the flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SideRecord {
    /// What has spilled from a packed isa, or for a raw isa the count less one.
    pub count: u64,
    /// A weak slot has pointed to the object.
    pub weakly_referenced: bool,
    /// The last release has happened.
    pub deallocating: bool,
}

#[derive(Hash)]
pub(crate) struct SideTable {
    /// Holds no blank record.
    pub records: Table<SideRecord>,
    pub weak: WeakTable,
}

impl SideTable {
    pub const EMPTY: Self = Self { records: Table::EMPTY, weak: WeakTable::EMPTY };

    pub fn record(&self, object: Id) -> SideRecord {
        self.records.get(object).copied().unwrap_or_default()
    }

    pub fn count(&self, object: Id) -> u64 {
        self.record(object).count
    }

    pub fn edit<R>(
        &mut self,
        object: Id,
        platform: &impl Platform,
        edit: impl FnOnce(&mut SideRecord) -> R,
    ) -> R {
        let mut record = self.record(object);
        let result = edit(&mut record);
        match (self.records.find(object), record == SideRecord::default()) {
            (Some(bucket), true) => _ = self.records.remove(bucket, platform),
            (Some(bucket), false) => *self.records.value_mut(bucket) = record,
            (None, true) => {}
            (None, false) => _ = self.records.insert(object, record, platform),
        }
        result
    }
}
