//! What the native platform answers, and what a platform gets by default.

use std::hash::Hash;
use std::sync::atomic::Ordering;

use crate::child::capture_child;
use crate::probe::*;

#[test]
fn each_process_obfuscates_tagged_pointers_with_its_own_secret() {
    let secret = || runtime().platform().tag_obfuscator();
    let Some(child) = capture_child(&[], || eprint!("{}", secret())) else { return };
    assert_ne!(String::from_utf8_lossy(&child.stderr).parse::<u64>().unwrap(), secret());
    assert_eq!(secret(), secret());
}

#[test]
fn a_slot_holds_its_value_and_no_other() {
    let slot = slot_with(0x10);
    assert_eq!([0x10, 0x20].map(|it| runtime().platform().slot_holds(slot, it)), [true, false]);
}

#[test]
fn a_native_claim_may_be_one_move_and_one_call_after_the_return() {
    let follows = |site| runtime().platform().follows(100, site);
    assert_eq!([99, 100, 101, 111, 112].map(follows), [false, false, true, true, false]);
}

#[test]
fn by_default_a_claim_must_name_the_site_of_the_return() {
    assert_eq!([99, 100, 101].map(|site| Defaults.follows(100, site)), [false, true, false]);
}

/// Has nothing but the provided methods.
struct Defaults;

macro_rules! absent {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        $(fn $name(&self, $(_: $argument),*) $(-> $result)? { unimplemented!() })*
    };
}

impl Platform for Defaults {
    type Lock<T: Hash + 'static> = T;
    type Stripes<T: Hash + 'static> = Vec<T>;
    type Guard<'a, T: Hash + 'static> = &'a mut T;

    fn new_lock<T: Hash + 'static>(&self, _: LockName, _: T) -> T {
        unimplemented!()
    }

    fn lock<'a, T: Hash + 'static>(&'a self, _: &'a T) -> &'a mut T {
        unimplemented!()
    }

    absent! {
        layout() -> &Layout;
        class(usize) -> &Class;
        heap_block_class() -> usize;
        load(usize, Ordering) -> u64;
        store(usize, u64, Ordering);
        compare_exchange_weak(usize, u64, u64, Ordering) -> Result<u64, u64>;
        fence(Ordering);
        read(usize) -> u64;
        write(usize, u64);
        copy(usize, usize, usize);
        allocate(usize, Purpose) -> usize;
        free(usize, usize, Purpose);
        thread_words() -> usize;
        call(usize, usize, usize) -> usize;
        fatal(Trap) -> !;
        raise(Id) -> !;
        warn(Warning);
    }
}
