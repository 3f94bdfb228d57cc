use crate::probe::*;

#[test]
fn a_store_keeps_a_new_value_that_only_the_old_one_owned() {
    let stores: [fn(usize, Id); 3] = [
        |slot, value| runtime().store_strong(slot, value),
        |slot, value| runtime().set_property(slot, value, Setter { atomic: false, copy: false }),
        |slot, value| runtime().set_property(slot, value, Setter { atomic: true, copy: false }),
    ];
    for store in stores {
        let log = DeallocLog::default();
        let new = log.object("new");
        let slot = slot_with(log.object_with(Kind::Isa, "old", move |_| runtime().release(new)));
        store(slot, new);
        store(slot, new);
        assert_eq!((log.take(), runtime().retain_count(new)), ("old".into(), 1));
        store(slot, NIL);
        assert_eq!(log.take(), "new");
    }
}

#[test]
fn a_copy_property_holds_what_copy_returned_even_for_the_same_value() {
    extern "C-unwind" fn copy(original: Id, _: Id) -> Id {
        instance(runtime().class_of(original), |_| {})
    }
    let class = leak_class(Class { copy: word_for(copy), ..probe_class(Kind::Isa) });
    for atomic in [false, true] {
        let original = instance(class, |_| {});
        let (slot, observer) = (slot_with(original), weak_to(original));
        runtime().set_property(slot, original, Setter { atomic, copy: true });
        assert_eq!((bits(observer), runtime().retain_count(bits(slot))), (NIL, 1));
    }
}

#[test]
fn the_old_values_dealloc_may_use_the_same_atomic_property() {
    let (slot, setter) = (slot_with(NIL), Setter { atomic: true, copy: false });
    let last = probe(Kind::Isa, |_| {});
    let old = probe(Kind::Isa, move |_| runtime().set_property(slot, last, setter));
    runtime().set_property(slot, old, setter);
    runtime().release(old);
    runtime().set_property(slot, NIL, setter);
    assert_eq!(runtime().get_property_retained(slot), last);
}
