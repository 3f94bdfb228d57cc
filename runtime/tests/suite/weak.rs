use crate::probe::*;

#[test]
fn a_store_returns_what_it_stored_and_forgets_the_old_object() {
    let [first, second] = [(); 2].map(|()| probe(Kind::Isa, |_| {}));
    let slot = weak_to(NIL);
    for value in [first, first, NIL, NIL, first, second] {
        assert_eq!([runtime().store_weak(slot, value, STORE), loaded(slot)], [value; 2]);
    }
    assert!(!runtime().tables_mention(first));
    runtime().release(first);
    assert_eq!(loaded(slot), second);
}

#[test]
fn the_first_weak_reference_changes_one_bit_of_the_isa() {
    let object = probe(Kind::Isa, |_| {});
    let before = bits(object);
    weak_to(object);
    assert_eq!(bits(object) ^ before, 1 << 2);
}

#[test]
fn a_copy_keeps_its_source_and_a_move_empties_it() {
    let object = probe(Kind::Isa, |_| {});
    let (source, copy, moved) = (weak_to(object), slot_with(0xbad0), slot_with(0xbad0));
    runtime().copy_weak(copy, source);
    assert_eq!([source, copy].map(bits), [object; 2]);
    runtime().move_weak(moved, source);
    assert_eq!([source, moved].map(bits), [NIL, object]);
    let mut registered = [copy, moved];
    registered.sort_unstable();
    assert_eq!(runtime().snapshot().weak_slots[&object], registered);
    runtime().release(object);
    assert_eq!([copy, moved].map(bits), [NIL; 2]);
}

#[test]
fn a_destroyed_slot_keeps_its_bits_and_is_not_zeroed() {
    let object = probe(Kind::Isa, |_| {});
    let slots = [(); 40].map(|()| weak_to(object));
    let (destroyed, kept) = slots.split_at(25);
    destroyed.iter().for_each(|&slot| runtime().destroy_weak(slot));
    runtime().release(object);
    assert!(destroyed.iter().all(|&slot| bits(slot) == object));
    assert!(kept.iter().all(|&slot| bits(slot) == NIL));
}

#[test]
fn during_dealloc_a_slot_holds_the_address_but_loads_nil() {
    for kind in COUNTED_KINDS {
        let (slot, other) = (weak_to(NIL), slot_with(0xbad0));
        let object = probe(kind, move |dying| {
            assert_eq!((bits(slot), loaded(slot), runtime().load_weak(slot)), (dying, NIL, NIL));
            for fresh in [true, false] {
                let stored = runtime().store_weak(other, dying, WeakStore { fresh, or_nil: true });
                assert_eq!([stored, bits(other)], [NIL; 2]);
            }
        });
        runtime().store_weak(slot, object, STORE);
        runtime().release(object);
        assert_eq!([bits(slot), bits(other)], [NIL; 2]);
    }
}

#[test]
fn a_tagged_value_stays_in_a_weak_slot() {
    let tagged = runtime().tag_codec().string("tag").unwrap();
    let slot = weak_to(tagged);
    runtime().release(tagged);
    assert_eq!(loaded(slot), tagged);
}
