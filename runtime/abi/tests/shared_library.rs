//! Objects of the Rust API, passed to the separate copy of the runtime in `libarcheck_abi.so`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ptr;
use std::sync::{Arc, LazyLock};

use archeck_runtime::{Handle, Id, Key, NIL, Strong};
use libloading::Library;

const RETAIN_NONATOMIC: usize = 1;

/// Calls a function of the library whose arguments and result are words. C lets a callee ignore
/// the unused ones.
fn call<const COUNT: usize>(name: &str, arguments: [usize; COUNT]) -> usize {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
        let file_name = format!("{DLL_PREFIX}archeck_abi{DLL_SUFFIX}");
        // SAFETY: this package's library, which Cargo builds beside the test.
        unsafe { Library::new(std::env::current_exe().unwrap().with_file_name(file_name)) }.unwrap()
    });
    type Function = unsafe extern "C-unwind" fn(usize, usize, usize, usize) -> usize;
    let [a, b, c, d] = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
    // SAFETY: each test follows the function's contract.
    unsafe { LIBRARY.get::<Function>(name.as_bytes()).unwrap()(a, b, c, d) }
}

fn get_address(slot: &mut Id) -> usize {
    ptr::from_mut(slot).expose_provenance()
}

#[test]
fn a_last_release_from_c_drops_the_value_and_clears_the_rust_tables() {
    static KEY: Key<Strong<Arc<()>>> = Key::new();
    let counter = Arc::new(());
    let object = Strong::new(counter.clone());
    KEY.set(&object, Some(&Strong::new(counter.clone())));
    let (weak, id) = (Strong::downgrade(&object), call("objc_retain", [object.as_id()]));
    drop(object);
    assert_eq!(Arc::strong_count(&counter), 3);
    call("objc_release", [id]);
    assert_eq!(Arc::strong_count(&counter), 1);
    assert_eq!(Strong::new(0_usize).as_id(), id, "the memory is reused");
    assert!(weak.load().is_none());
}

#[test]
fn both_sides_agree_on_a_count_that_overflows_the_isa() {
    let (object, mut slot) = (Strong::new(()), NIL);
    let (id, slot) = (object.as_id(), get_address(&mut slot));
    call("objc_initWeak", [slot, id]);
    let clones = vec![object.clone(); 1000];
    for _ in 0..1000 {
        assert_eq!([call("objc_retain", [id]), call("objc_loadWeakRetained", [slot])], [id; 2]);
    }
    assert_eq!([Strong::count(&object), call("_objc_rootRetainCount", [id]) as u64], [3001; 2]);
    drop(clones);
    (0..2000).for_each(|_| _ = call("objc_release", [id]));
    assert_eq!(Strong::count(&object), 1);
    call("objc_destroyWeak", [slot]);
}

#[test]
fn a_last_release_from_rust_zeroes_weak_slots_of_c() {
    for store in ["objc_initWeak", "objc_initWeakOrNil", "objc_storeWeak", "objc_storeWeakOrNil"] {
        let (object, mut slots) = (Strong::new(()), [NIL; 2]);
        for slot in &mut slots {
            call(store, [get_address(slot), object.as_id()]);
        }
        assert_eq!(slots, [object.as_id(); 2]);
        drop(object);
        assert_eq!(slots, [NIL; 2], "{store}");
    }
}

#[test]
fn a_last_release_from_rust_releases_associations_of_c() {
    let (owner, value) = (Strong::new(()), Strong::new(()));
    for key in [1, 2] {
        call("objc_setAssociatedObject", [owner.as_id(), key, value.as_id(), RETAIN_NONATOMIC]);
    }
    assert_eq!(call("objc_getAssociatedObject", [owner.as_id(), 1]), value.as_id());
    assert_eq!(Strong::count(&value), 3);
    drop(owner);
    assert_eq!(Strong::count(&value), 1);
}
