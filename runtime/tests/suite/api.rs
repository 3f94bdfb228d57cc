//! The safe API.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;

use crate::probe::*;

#[test]
fn the_value_is_dropped_with_its_last_owner() {
    let witness = Arc::new(());
    let first = Strong::new(witness.clone());
    let second = first.clone();
    assert!(Strong::ptr_eq(&first, &second));
    drop(first);
    assert_eq!(Arc::strong_count(&witness), 2);
    drop(second);
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[test]
fn values_of_any_size_and_alignment_are_preserved() {
    let (wide, large) = (Strong::new(u128::MAX), Strong::new([7_u8; 5000]));
    assert_eq!(std::ptr::from_ref(&*wide).addr() % 16, 0);
    assert_eq!((*wide, *large), (u128::MAX, [7; 5000]));
}

#[test]
fn an_object_with_no_fields_takes_16_bytes() {
    let objects: Vec<_> = (0..1000).map(|_| Strong::new(())).collect();
    let addresses: BTreeSet<_> = objects.iter().map(Handle::as_id).collect();
    assert!(addresses.iter().any(|address| addresses.contains(&(address + 16))));
    assert_eq!(size_of::<Option<Strong<()>>>(), 8);
}

#[test]
fn memory_freed_by_other_threads_is_used_again() {
    let mut addresses = BTreeSet::new();
    for _ in 0..2 + scaled(50) {
        let batch: Vec<_> = (0..2000).map(|_| Strong::new([0_u8; 200])).collect();
        addresses.extend(batch.iter().map(Handle::as_id));
        thread::spawn(move || drop(batch)).join().unwrap();
    }
    assert!(addresses.len() < 4000, "{} addresses", addresses.len());
}

#[test]
fn a_weak_reference_to_self_is_empty_during_drop() {
    struct Introspective(Weak<Introspective>, Arc<()>);
    impl Drop for Introspective {
        fn drop(&mut self) {
            assert!(self.0.load().is_none() && self.0.clone().load().is_none());
            assert_eq!(Arc::strong_count(&self.1), 2);
        }
    }
    let witness = Arc::new(());
    let object = Strong::new(Introspective(Weak::new(), witness.clone()));
    object.0.store(Some(&object));
    drop(object);
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[test]
fn a_panic_drains_the_pool() {
    let object = Strong::new(1);
    let unwound = panic::catch_unwind(AssertUnwindSafe(|| {
        autoreleasepool(|pool| {
            pool.autorelease(object.clone());
            panic::resume_unwind(Box::new(()));
        })
    }));
    assert!(unwound.is_err());
    assert_eq!(Strong::count(&object), 1);
}

#[test]
fn a_property_owns_its_value_until_it_is_replaced_or_dropped() {
    let (property, first, second) = (AtomicProperty::new(), Strong::new(1), Strong::new(2));
    property.set(Some(&first));
    property.set(Some(&second));
    assert_eq!((Strong::count(&first), Strong::count(&second)), (1, 2));
    assert_eq!(property.get().as_deref(), Some(&2));
    drop(property);
    assert_eq!(Strong::count(&second), 1);
}

#[test]
fn keys_are_independent_and_their_values_are_deallocated_with_the_owner() {
    static LEFT: Key<Strong<i32>> = Key::new();
    static RIGHT: Key<Value> = Key::new();
    let (owner, value) = (Strong::new(()), Strong::new(5));
    LEFT.set(&owner, Some(&value));
    assert_eq!((RIGHT.get(&owner), Strong::count(&value)), (None, 2));
    drop(owner);
    assert_eq!(Strong::count(&value), 1);
}

#[test]
fn a_value_reads_the_same_in_a_pointer_and_on_the_heap() {
    let values = [
        (Value::from(-3), View::Integer(-3), true),
        (Value::from(i64::MIN), View::Integer(i64::MIN), false),
        (Value::from(2.0), View::Double(2.0), true),
        (Value::from(2.5), View::Double(2.5), false),
        (Value::date(7e8), View::Date(7e8), true),
        (Value::date(1e300), View::Date(1e300), false),
    ];
    for (value, view, is_tagged) in values {
        assert_eq!((value.clone().view(), value.is_tagged()), (view, is_tagged));
    }
    for text in ["", "short", "eilotrm.apd", "much too long for that", "ñ"] {
        assert!(matches!(Value::from(text).view(), View::Text(read) if &*read == text));
    }
}

#[test]
fn equal_values_in_two_objects_are_not_the_same_object() {
    assert!(!Strong::ptr_eq(&Strong::new(1), &Strong::new(1)));
}

#[test]
fn a_pool_keeps_an_object_until_it_is_drained() {
    let object = Strong::new(1);
    autoreleasepool(|pool| {
        pool.autorelease(object.clone());
        assert_eq!(Strong::count(&object), 2);
    });
    assert_eq!(Strong::count(&object), 1);
}

#[test]
fn a_weak_reference_and_its_clone_follow_their_own_targets() {
    let (first, second) = (Strong::new(1), Strong::new(2));
    let weak = Strong::downgrade(&first);
    let clone = weak.clone();
    weak.store(Some(&second));
    assert_eq!([&clone, &weak].map(|weak| weak.load().map(|it| *it)), [Some(1), Some(2)]);
    drop(first);
    assert!(clone.load().is_none() && weak.load().is_some());
}

#[test]
fn a_dropped_weak_reference_is_unregistered() {
    let object = Strong::new(1);
    drop(Strong::downgrade(&object));
    assert!(!runtime().tables_mention(object.as_id()));
}

#[test]
fn a_key_returns_its_value_until_that_is_removed() {
    static KEY: Key<Value> = Key::new();
    let owner = Strong::new(());
    KEY.set(&owner, Some(&Value::from(7)));
    assert_eq!(KEY.get(&owner), Some(Value::from(7)));
    KEY.set(&owner, None);
    assert_eq!(KEY.get(&owner), None);
}

#[test]
fn a_value_on_the_heap_counts_its_clones() {
    let value = Value::from(i64::MAX);
    let clone = value.clone();
    assert_eq!(runtime().retain_count(value.as_id()), 2);
    drop(clone);
    assert_eq!(runtime().retain_count(value.as_id()), 1);
}

#[test]
fn values_are_equal_when_their_contents_are() {
    let values = || ["a", "b", "too long to be tagged", "and so is this one"].map(Value::from);
    for (row, left) in values().iter().enumerate() {
        for (column, right) in values().iter().enumerate() {
            assert_eq!(left == right, row == column, "{left:?} and {right:?}");
        }
    }
}

#[test]
fn handles_print_what_they_hold_but_a_weak_one_does_not_load() {
    let (object, property) = (Strong::new("text"), AtomicProperty::new());
    property.set(Some(&Value::from("text")));
    assert_eq!(format!("{object} {object:?}"), r#"text "text""#);
    assert_eq!(format!("{property:?}"), r#"AtomicProperty(Some(Text("text")))"#);
    assert_eq!(format!("{:?}", Strong::downgrade(&object)), "(Weak)");
}
