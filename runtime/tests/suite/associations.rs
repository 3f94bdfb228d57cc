use crate::probe::*;

const RETAIN: Policy = Policy { holding: Holding::Retain, atomic: false };

fn associate(owner: Id, key: usize, value: Id) {
    runtime().set_associated(owner, key, value, RETAIN);
    runtime().release(value);
}

#[test]
fn each_policy_has_its_documented_count_effect() {
    use Holding::{Assign, Copy, Retain};
    let policies = [
        (Assign, false, 1),
        (Retain, false, 2),
        (Retain, true, 3),
        (Copy, false, 2),
        (Copy, true, 3),
    ];
    for (holding, atomic, after_get) in policies {
        let [owner, value] = [(); 2].map(|()| probe(Kind::Isa, |_| {}));
        let pool = runtime().push_pool();
        runtime().set_associated(owner, 1, value, Policy { holding, atomic });
        assert_eq!([1, 2].map(|key| runtime().get_associated(owner, key)), [value, NIL]);
        assert_eq!(runtime().retain_count(value), after_get);
        runtime().pop_pool(pool);
        runtime().set_associated(owner, 1, NIL, RETAIN);
        assert_eq!((runtime().retain_count(value), runtime().tables_mention(owner)), (1, false));
    }
}

#[test]
fn values_are_deallocated_after_their_owner_in_order_of_key() {
    for kind in COUNTED_KINDS {
        let log = DeallocLog::default();
        let owner = log.object_with(kind, "owner", |_| {});
        for (key, name) in [(3, "c"), (1, "a"), (2, "b")] {
            associate(owner, key, log.object(name));
        }
        runtime().release(owner);
        assert_eq!(log.take(), "owner a b c");
    }
}

#[test]
fn values_survive_a_class_change() {
    for kind in [Kind::Isa, Kind::Table] {
        let log = DeallocLog::default();
        let owner = log.object("owner");
        associate(owner, 1, log.object("value"));
        runtime().set_class(owner, leak_class(probe_class(kind)));
        runtime().release(owner);
        assert_eq!(log.take(), "owner value");
    }
}

#[test]
fn a_value_added_while_the_owner_is_torn_down_is_released_too() {
    let log = DeallocLog::default();
    let (owner, late) = (log.object("owner"), log.object("late"));
    associate(owner, 1, log.object_with(Kind::Isa, "early", move |_| associate(owner, 2, late)));
    runtime().release(owner);
    assert_eq!(log.take(), "owner early late");
}

#[test]
fn a_tagged_owner_keeps_its_values_and_a_nil_one_takes_none() {
    let (log, tagged) = (DeallocLog::default(), runtime().tag_codec().string("owner").unwrap());
    associate(NIL, 1, NIL);
    associate(NIL, 1, log.object("refused"));
    associate(tagged, 1, log.object("kept"));
    runtime().release(tagged);
    assert_eq!(log.take(), "refused");
    runtime().remove_associations(tagged);
    assert_eq!(log.take(), "kept");
}
