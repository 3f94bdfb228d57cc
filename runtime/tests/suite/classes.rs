//! Class inheritance, and instance sizes.

use crate::probe::*;

#[test]
fn a_subclass_inherits_all_but_its_name_and_destructor() {
    let root = Class::root("Root".into(), Kind::Header);
    let root = Class { instance_size: 40, dealloc: 1, destructor: 2, copy: 3, ..root };
    let leaf = root.subclass(0x1000, "Leaf".into());
    assert_eq!((leaf.kind, leaf.instance_size, leaf.dealloc, leaf.copy), (Kind::Header, 40, 1, 3));
    assert_eq!((&*leaf.name, leaf.superclass, leaf.destructor), ("Leaf", 0x1000, 0));
    assert!(root.has_destructor() && leaf.has_destructor());
}

#[test]
fn a_class_has_no_destructor_unless_it_or_an_ancestor_defines_one() {
    let root = Class::root("Root".into(), Kind::Isa);
    assert!(!root.has_destructor() && !root.subclass(0x1000, "Leaf".into()).has_destructor());
}

#[test]
fn an_instance_takes_a_multiple_of_16_bytes_and_a_header_16_more() {
    let sizes = |kind| {
        let class = |instance_size| Class { instance_size, ..Class::root("".into(), kind) };
        [8, 16, 17, 40].map(|size| class(size).allocation_size())
    };
    assert_eq!([Kind::Isa, Kind::Table].map(sizes), [[16, 16, 32, 48]; 2]);
    assert_eq!(sizes(Kind::Header), [32, 32, 48, 64]);
}

#[test]
fn a_rust_object_is_its_isa_then_any_padding_then_its_value() {
    fn size<T: 'static>(value: T) -> usize {
        runtime().platform().class(runtime().class_of(Strong::new(value).as_id())).instance_size
    }
    assert_eq!([size(()), size(0_u64), size([0_u8; 100]), size(0_u128)], [8, 16, 108, 32]);
}
