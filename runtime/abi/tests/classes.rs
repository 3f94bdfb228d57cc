//! The class API, called as C would. The programs in `clients/` cover what Clang emits.

#[path = "../../tests/suite/fork.rs"]
mod fork;

use std::ffi::CStr;
use std::ptr::null;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use archeck_abi::arc::{_objc_rootRetainCount, objc_release, objc_retain};
use archeck_abi::classes::*;
use archeck_abi::handshake::objc_getProperty;

#[test]
fn a_class_is_found_by_name_once_it_is_registered() {
    // SAFETY: C strings, and a class of this API.
    unsafe {
        let class = objc_allocateClassPair(0, c"Named".as_ptr(), 0);
        assert_eq!(objc_getClass(c"Named".as_ptr()), 0);
        objc_registerClassPair(class);
        assert_eq!(objc_getClass(c"Named".as_ptr()), class);
        assert_eq!(CStr::from_ptr(class_getName(class)), c"Named");
        assert_eq!(objc_allocateClassPair(0, c"Named".as_ptr(), 0), 0, "the name is taken");
        assert!(!archeck_class_setCounting(class, 1), "it is too late");
        assert_eq!(_objc_rootRetainCount(objc_retain(class)), u64::MAX);
    }
}

#[test]
fn a_method_added_late_reaches_existing_subclasses() {
    static DEALLOCS: AtomicUsize = AtomicUsize::new(0);
    unsafe extern "C-unwind" fn dealloc(object: usize) {
        DEALLOCS.fetch_add(1, Relaxed);
        // SAFETY: the runtime passes a deallocating instance.
        unsafe { object_dispose(object) };
    }
    // SAFETY: C strings, classes of this API, and an instance that is released once.
    unsafe {
        let root = objc_allocateClassPair(0, c"Root".as_ptr(), 0);
        let leaf = objc_allocateClassPair(root, c"Leaf".as_ptr(), 0);
        let (selector, method) = (sel_registerName(c"dealloc".as_ptr()), dealloc as *const ());
        assert!(class_addMethod(root, selector, method.addr(), null()));
        assert!(!class_addMethod(root, selector, method.addr(), null()), "it has one now");
        let object = class_createInstance(leaf, 1000);
        assert_eq!([object_getClass(object), objc_getProperty(object, 0, 0, true)], [leaf; 2]);
        assert_eq!(class_getSuperclass(leaf), root);
        objc_release(object);
    }
    assert_eq!(DEALLOCS.load(Relaxed), 1);
}

#[test]
fn null_arguments_give_null_results() {
    // SAFETY: each of these accepts null.
    unsafe {
        assert!(sel_registerName(null()).is_null() && !class_addMethod(0, null(), 0, null()));
        let classes =
            [objc_allocateClassPair(0, null(), 0), objc_getClass(null()), object_getClass(0)];
        assert_eq!(classes, [0; 3]);
        assert_eq!([class_createInstance(0, 0), object_dispose(0), object_setClass(0, 0)], [0; 3]);
    }
}

#[test]
fn the_child_of_a_fork_can_use_the_class_registry() {
    fork::assert_fork_safe(50, || {
        // SAFETY: a C string.
        assert!(!unsafe { sel_registerName(c"name".as_ptr()) }.is_null());
    });
}
