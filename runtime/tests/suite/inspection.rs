//! Reports on what the tables hold.

use crate::child::run_in_child;
use crate::probe::*;

const ASSIGNED: Association =
    Association { key: 1, value: 0x10, policy: Policy { holding: Holding::Assign, atomic: false } };

/// An object with a side count of 2, one with three weak slots, and one with an association.
fn one_in_each_table() -> ([Id; 3], Vec<usize>) {
    let objects = [Kind::Table, Kind::Isa, Kind::Isa].map(|kind| probe(kind, |_| {}));
    let [counted, weak_target, owner] = objects;
    retain_times(counted, 2);
    runtime().set_associated(owner, ASSIGNED.key, ASSIGNED.value, ASSIGNED.policy);
    (objects, (0..3).map(|_| weak_to(weak_target)).collect())
}

#[test]
fn a_snapshot_has_every_entry_of_every_table() {
    run_in_child(&[], || {
        let ([counted, weak_target, owner], mut slots) = one_in_each_table();
        slots.sort_unstable();
        let expected = Snapshot {
            side_records: [(counted, SideRecord { count: 2, ..SideRecord::default() })].into(),
            weak_slots: [(weak_target, slots)].into(),
            associations: [(owner, vec![ASSIGNED])].into(),
        };
        assert_eq!(runtime().snapshot(), expected);
    });
}

#[test]
fn a_census_counts_objects_across_the_stripes() {
    run_in_child(&[], || {
        assert_eq!(runtime().census(), Census::default());
        (0..5).for_each(|_| _ = one_in_each_table());
        let expected = Census { side_records: 5, weakly_referenced: 5, association_owners: 5 };
        assert_eq!(runtime().census(), expected);
    });
}

#[test]
fn a_side_entry_is_a_record_and_a_number_of_weak_slots() {
    let entries = one_in_each_table().0.map(|object| runtime().side_entry(object));
    assert_eq!(entries.map(|(record, slots)| (record.count, slots)), [(2, 0), (0, 3), (0, 0)]);
}

#[test]
fn an_entry_in_any_one_table_is_reported() {
    assert_eq!(one_in_each_table().0.map(|object| runtime().tables_mention(object)), [true; 3]);
    assert!(!runtime().tables_mention(probe(Kind::Isa, |_| {})));
}
