//! Chains of objects that each release the next, far deeper than the thread's stack could recurse.

use std::cell::Cell;
use std::{panic, thread};

use crate::child::run_in_child;
use crate::probe::*;

/// `Arc` takes at least 16 bytes for each link, and so overflows the stack before this length.
const LENGTH: usize = STACK_SIZE / 8;
const STACK_SIZE: usize = 256 << 10;

fn run_on_small_stack(body: fn()) {
    run_in_child(&[], || {
        thread::Builder::new().stack_size(STACK_SIZE).spawn(body).unwrap().join().unwrap()
    });
}

thread_local!(static DROP_COUNT: Cell<usize> = const { Cell::new(0) });

/// Checks that the rest of the chain is dropped before the release of its head returns.
struct Link {
    index: usize,
    next: Option<Strong<Link>>,
}

impl Drop for Link {
    fn drop(&mut self) {
        self.next = None;
        assert_eq!(DROP_COUNT.replace(self.index + 1), self.index);
    }
}

fn create_chain() -> Option<Strong<Link>> {
    (0..LENGTH).fold(None, |next, index| Some(Strong::new(Link { index, next })))
}

#[test]
fn a_chain_of_fields_is_dropped_in_the_order_of_recursion() {
    run_on_small_stack(|| {
        for _ in 0..2 {
            drop(create_chain());
            assert_eq!(DROP_COUNT.take(), LENGTH);
        }
    });
}

#[test]
fn a_panic_at_the_end_of_a_chain_reaches_the_caller_and_the_next_chain_is_dropped() {
    run_on_small_stack(|| {
        DROP_COUNT.set(usize::MAX);
        assert!(panic::catch_unwind(|| drop(create_chain())).is_err());
        DROP_COUNT.set(0);
        drop(create_chain());
        assert_eq!(DROP_COUNT.get(), LENGTH);
    });
}

#[test]
fn a_chain_of_associations_is_released() {
    static NEXT: Key<Strong<()>> = Key::new();
    run_on_small_stack(|| {
        let tail = Strong::new(());
        drop((0..LENGTH).fold(tail.clone(), |next, _| {
            let head = Strong::new(());
            NEXT.set(&head, Some(&next));
            head
        }));
        assert_eq!(Strong::count(&tail), 1);
    });
}

#[test]
fn a_chain_of_dealloc_methods_is_released() {
    run_on_small_stack(|| {
        let (deallocs, class) = (DeallocLog::default(), leak_class(probe_class(Kind::Isa)));
        let prepend = |next, _| instance(class, move |_| runtime().release(next));
        runtime().release((0..LENGTH).fold(deallocs.object("tail"), prepend));
        assert_eq!(deallocs.take(), "tail");
    });
}

#[test]
fn a_chain_of_blocks_is_released() {
    run_on_small_stack(|| {
        let deallocs = DeallocLog::default();
        let prepend = |next, _| create_heap_block(next, release_capture);
        runtime().release((0..LENGTH).fold(deallocs.object("tail"), prepend));
        assert_eq!(deallocs.take(), "tail");
    });
}
