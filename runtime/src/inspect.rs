//! Read access to the tables, for reports and audits.

use std::collections::BTreeMap;

use crate::{Association, Id, Platform, Runtime, SideRecord};

/// Everything in a runtime's tables, by object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// The side tables' records.
    pub side_records: BTreeMap<Id, SideRecord>,
    /// The addresses of the registered weak slots, in ascending order.
    pub weak_slots: BTreeMap<Id, Vec<usize>>,
    /// The associations, in ascending order of key.
    pub associations: BTreeMap<Id, Vec<Association>>,
}

/// How many objects each kind of table contains.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Objects with a record in a side table.
    pub side_records: usize,
    /// Objects with a registered weak slot.
    pub weakly_referenced: usize,
    /// Owners of associations.
    pub association_owners: usize,
}

impl<P: Platform> Runtime<P> {
    /// Copies the tables, one lock at a time.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for stripe in self.side_tables.iter() {
            self.platform.inspect(stripe, |table| {
                let records = table.records.iter().map(|(object, &record)| (object, record));
                snapshot.side_records.extend(records);
                for (object, slots) in table.weak.0.iter() {
                    snapshot.weak_slots.entry(object).or_default().extend(slots.iter());
                }
            });
        }
        snapshot.weak_slots.values_mut().for_each(|slots| slots.sort_unstable());
        snapshot.associations = self.platform.inspect(&self.associations, |table| {
            table.0.iter().map(|(owner, owned)| (owner, owned.to_vec())).collect()
        });
        snapshot
    }

    /// Counts the tables' entries without visiting them.
    pub fn census(&self) -> Census {
        let association_owners = self.platform.inspect(&self.associations, |table| table.0.len());
        let mut census = Census { association_owners, ..Census::default() };
        for stripe in self.side_tables.iter() {
            self.platform.inspect(stripe, |table| {
                census.side_records += table.records.len();
                census.weakly_referenced += table.weak.0.len();
            });
        }
        census
    }

    /// An object's record in its side table, and how many weak slots are registered for it.
    pub fn side_entry(&self, object: Id) -> (SideRecord, usize) {
        let stripe = &self.side_tables[self.layout().stripe_of(object)];
        self.platform.inspect(stripe, |table| (table.record(object), table.weak.slots_of(object)))
    }

    /// Whether any table has an entry for `object`. None may when it is freed.
    pub fn tables_mention(&self, object: Id) -> bool {
        let stripe = &self.side_tables[self.layout().stripe_of(object)];
        self.platform.inspect(stripe, |table| {
            table.records.get(object).is_some() || table.weak.0.get(object).is_some()
        }) || self.platform.inspect(&self.associations, |table| table.0.get(object).is_some())
    }
}
