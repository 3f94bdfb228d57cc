//! Each test runs itself again in a child process, to see how that ends.

use crate::child::capture_child;
use crate::probe::*;

#[derive(Debug, PartialEq)]
enum Outcome {
    Aborts,
    Continues,
}

#[track_caller]
fn check(outcome: Outcome, message: &str, misuse: impl FnOnce()) {
    let Some(output) = capture_child(&[("ARCHECK_ZOMBIES", "1")], misuse) else { return };
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(log.contains(message), "{log}");
    assert_eq!(output.status.code(), (outcome == Outcome::Continues).then_some(0), "{log}");
}

#[test]
fn a_weak_store_of_a_deallocating_object_aborts() {
    check(Outcome::Aborts, "of class Probe, which is deallocating", || {
        runtime().release(probe(Kind::Isa, |dying| _ = weak_to(dying)));
    });
}

#[test]
fn popping_an_inner_pool_after_its_outer_one_aborts() {
    check(Outcome::Aborts, "is not an open autorelease pool", || {
        let (outer, inner) = (runtime().push_pool(), runtime().push_pool());
        runtime().pop_pool(outer);
        runtime().pop_pool(inner);
    });
}

#[test]
fn popping_another_threads_pool_aborts() {
    check(Outcome::Aborts, "is not an open autorelease pool", || {
        let push_two = || [runtime().push_pool(), runtime().push_pool()];
        let [_, foreign] = push_two();
        on_new_thread(move || {
            push_two();
            runtime().pop_pool(foreign);
        });
    });
}

#[test]
fn an_over_release_in_dealloc_is_logged() {
    check(Outcome::Continues, "of class Probe was over-released", || {
        runtime().release(probe(Kind::Table, |dying| runtime().release(dying)));
    });
}

#[test]
fn a_weak_slot_overwritten_directly_is_logged() {
    check(Outcome::Continues, "was overwritten directly", || {
        let object = probe(Kind::Isa, |_| {});
        runtime().platform().write_slot(weak_to(object), 0xbad0);
        runtime().release(object);
    });
}

#[test]
fn a_zombie_names_its_class() {
    check(Outcome::Aborts, "of class Probe", || release_times(probe(Kind::Header, |_| {}), 2));
}

#[test]
fn a_zombie_names_its_rust_type() {
    check(Outcome::Aborts, "of class alloc::string::String", || {
        let dead = Strong::new(String::new()).as_id();
        runtime().retain(dead);
    });
}
