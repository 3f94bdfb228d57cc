//! The codes by which C says who owns a value. The programs in `clients/` cover what Clang emits.

use std::ffi::CStr;
use std::ptr::{self, null};

use archeck_abi::arc::*;
use archeck_abi::blocks::_Block_object_assign;
use archeck_abi::classes::*;
use archeck_abi::handshake::*;
use archeck_abi::properties::*;
use archeck_runtime::{WORD, cell, native};

const ASSIGN: usize = 0;
const RETAIN_NONATOMIC: usize = 1;
const COPY_NONATOMIC: usize = 3;
const RETAIN: usize = 0o1401;
const COPY: usize = 0o1403;

/// An instance with one field, of a new class whose `copy` makes another.
fn instance(class_name: &CStr) -> usize {
    unsafe extern "C-unwind" fn copy(object: usize) -> usize {
        // SAFETY: the runtime passes a live instance.
        unsafe { class_createInstance(object_getClass(object), WORD) }
    }
    // SAFETY: C strings, and a class of this API.
    unsafe {
        let class = objc_allocateClassPair(0, class_name.as_ptr(), 0);
        class_addMethod(class, c"copy".as_ptr(), (copy as *const ()).addr(), null());
        class_createInstance(class, WORD)
    }
}

#[test]
fn a_setter_retains_its_value_until_the_next() {
    let (owner, value) = (instance(c"Owner"), instance(c"Property"));
    // SAFETY: live objects, and the offset of the owner's field.
    unsafe {
        objc_setProperty_atomic(owner, 0, value, WORD as isize);
        assert_eq!(_objc_rootRetainCount(value), 2);
        objc_setProperty_nonatomic(owner, 0, 0, WORD as isize);
        assert_eq!(_objc_rootRetainCount(value), 1);
    }
}

#[test]
fn a_setter_at_offset_0_changes_the_class_and_keeps_the_count() {
    let (object, other) = (instance(c"Before"), instance(c"After"));
    // SAFETY: live objects, whose classes are of one size.
    unsafe {
        objc_setProperty_atomic(objc_retain(object), 0, object_getClass(other), 0);
        assert_eq!(object_getClass(object), object_getClass(other));
        assert_eq!(_objc_rootRetainCount(object), 2);
    }
}

#[test]
fn each_association_policy_holds_and_returns_its_value_in_its_own_way() {
    let (owner, value) = (instance(c"Associating"), instance(c"Associated"));
    // Whether the getter gives a copy, and the count of what it gives before the pool drains.
    let expected = [
        (ASSIGN, false, 1),
        (RETAIN_NONATOMIC, false, 2),
        (RETAIN, false, 3),
        (COPY_NONATOMIC, true, 1),
        (COPY, true, 2),
    ];
    for (policy, is_copy, count) in expected {
        // SAFETY: live objects, and this thread's pool.
        unsafe {
            let pool = objc_autoreleasePoolPush();
            objc_setAssociatedObject(owner, 1, value, policy);
            let got = objc_getAssociatedObject(owner, 1);
            assert_eq!((got != value, _objc_rootRetainCount(got)), (is_copy, count), "{policy:o}");
            objc_autoreleasePoolPop(pool);
        }
    }
}

#[test]
fn capturing_a_block_variable_moves_it_to_the_heap_even_if_it_is_weak() {
    const BLOCK_FIELD_IS_BYREF: i32 = 8;
    const BLOCK_FIELD_IS_WEAK: i32 = 16;
    for capture in [BLOCK_FIELD_IS_BYREF, BLOCK_FIELD_IS_BYREF | BLOCK_FIELD_IS_WEAK] {
        let (mut frame, mut captured) = ([0_u64; 4], 0_usize);
        let variable = frame.as_mut_ptr().expose_provenance();
        // SAFETY: the frame has room for the cell, and both it and the slot outlive the calls.
        unsafe {
            native::runtime().init_cell(variable, cell::VALUE_WITHOUT_HELPERS + WORD, None);
            let slot = ptr::from_mut(&mut captured).expose_provenance();
            _Block_object_assign(slot, variable, capture);
        }
        assert!(captured != variable && captured != 0, "{capture}");
    }
}

#[test]
fn a_property_sends_copy_with_zone_and_an_association_sends_copy() {
    extern "C-unwind" fn return_tagged<const BITS: usize>() -> usize {
        BITS
    }
    const COPIED: usize = 1 << 63 | 0x10;
    const COPIED_WITH_ZONE: usize = 1 << 63 | 0x20;
    let copy = (c"copy", (return_tagged::<COPIED> as *const ()).addr());
    let with_zone = (c"copyWithZone:", (return_tagged::<COPIED_WITH_ZONE> as *const ()).addr());
    // The class, its superclass's method, its own, and what a property and an association hold.
    let cases = [
        (c"OverridesCopy", with_zone, copy, [COPIED_WITH_ZONE, COPIED]),
        (c"OverridesZone", copy, with_zone, [COPIED_WITH_ZONE, COPIED]),
        (c"OnlyCopy", copy, copy, [COPIED; 2]),
        (c"OnlyZone", with_zone, with_zone, [COPIED_WITH_ZONE; 2]),
    ];
    for (name, inherited, own, expected) in cases {
        // SAFETY: C strings, classes of this API, and a live object with one field.
        unsafe {
            let root = objc_allocateClassPair(0, name[1..].as_ptr(), 0);
            let leaf = objc_allocateClassPair(root, name.as_ptr(), 0);
            class_addMethod(root, inherited.0.as_ptr(), inherited.1, null());
            class_addMethod(leaf, own.0.as_ptr(), own.1, null());
            let object = class_createInstance(leaf, WORD);
            objc_setProperty_atomic_copy(object, 0, object, WORD as isize);
            objc_setAssociatedObject(object, 1, object, COPY_NONATOMIC);
            let property = objc_getProperty(object, 0, WORD as isize, false);
            assert_eq!([property, objc_getAssociatedObject(object, 1)], expected, "{name:?}");
        }
    }
}

#[test]
fn a_claim_without_a_marker_takes_its_result_at_plus_1() {
    let object = instance(c"Claimed");
    // SAFETY: a live object, and this thread's pool.
    unsafe {
        let pool = objc_autoreleasePoolPush();
        let result = objc_claimAutoreleasedReturnValue(objc_retainAutoreleaseReturnValue(object));
        objc_autoreleasePoolPop(pool);
        assert_eq!((result, _objc_rootRetainCount(object)), (object, 2));
    }
}
