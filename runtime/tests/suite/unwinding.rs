//! A panic in a destructor: the teardown or drain completes, and the first panic propagates.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use crate::child::run_in_child;
use crate::probe::*;

/// Panics when dropped, with its number as the payload.
struct PanicOnDrop(usize, #[expect(dead_code, reason = "counts the live values")] Arc<()>);

impl Drop for PanicOnDrop {
    fn drop(&mut self) {
        panic::resume_unwind(Box::new(self.0));
    }
}

extern "C-unwind" fn panic_with_0(_: Id, _: Id) -> Id {
    panic::resume_unwind(Box::new(0_usize))
}

fn catch_payload(body: impl FnOnce()) -> usize {
    *panic::catch_unwind(AssertUnwindSafe(body)).unwrap_err().downcast().unwrap()
}

#[test]
fn a_drain_continues_after_any_number_of_panics() {
    let counter = Arc::new(());
    let payload = catch_payload(|| {
        autoreleasepool(|pool| {
            (0..=20_000)
                .for_each(|it| pool.autorelease(Strong::new(PanicOnDrop(it, counter.clone()))));
        });
    });
    assert_eq!((payload, Arc::strong_count(&counter), runtime().pools()), (20_000, 1, vec![]));
}

#[test]
fn a_panic_in_the_drain_after_a_panic_in_the_pool_body_does_not_abort() {
    run_in_child(&[], || {
        let counter = Arc::new(());
        let payload = catch_payload(|| {
            autoreleasepool(|pool| {
                pool.autorelease(Strong::new(PanicOnDrop(1, counter.clone())));
                panic::resume_unwind(Box::new(2_usize))
            })
        });
        assert_eq!((payload, Arc::strong_count(&counter)), (2, 1));
    });
}

#[test]
fn a_panic_in_the_drain_at_thread_exit_does_not_abort() {
    run_in_child(&[], || {
        let deallocs = DeallocLog::default();
        let object = deallocs.object("object");
        on_new_thread(move || {
            runtime().autorelease(object);
            runtime().autorelease(probe(Kind::Isa, |_| panic!("in dealloc")));
        });
        assert_eq!(deallocs.take(), "object");
    });
}

#[test]
fn an_owner_whose_drop_panics_is_removed_from_the_tables_and_freed() {
    static KEYS: [Key<Strong<PanicOnDrop>>; 3] = [const { Key::new() }; 3];
    let counter = Arc::new(());
    let create = |number| Strong::new(PanicOnDrop(number, counter.clone()));
    let owner = create(0);
    let (address, weak) = (owner.as_id(), weak_to(owner.as_id()));
    KEYS.iter().for_each(|key| key.set(&owner, Some(&create(1))));
    assert_eq!(catch_payload(|| drop(owner)), 0);
    assert_eq!((Arc::strong_count(&counter), bits(weak)), (1, NIL));
    assert!(!runtime().tables_mention(address));
    assert_eq!(Strong::new([0_usize; 2]).as_id(), address, "the memory is reused");
}

#[test]
fn removing_associations_releases_those_after_one_that_panics() {
    static KEYS: [Key<Strong<PanicOnDrop>>; 3] = [const { Key::new() }; 3];
    let (owner, counter) = (Strong::new(()), Arc::new(()));
    for (number, key) in KEYS.iter().enumerate() {
        key.set(&owner, Some(&Strong::new(PanicOnDrop(number, counter.clone()))));
    }
    assert_eq!(catch_payload(|| runtime().remove_associations(owner.as_id())), 0);
    assert_eq!(Arc::strong_count(&counter), 1);
}

#[test]
fn a_superclass_destructor_runs_after_a_subclass_destructor_panics() {
    extern "C-unwind" fn release_field(object: Id, _: Id) -> Id {
        runtime().store_strong(object + FIELD, NIL);
        NIL
    }
    let root = Class { dealloc: 0, destructor: word_for(release_field), ..probe_class(Kind::Isa) };
    let leaf = root.subclass(leak_class(root.clone()), "Leaf".into());
    let leaf = leak_class(Class { destructor: word_for(panic_with_0), ..leaf });
    let (object, field) = (runtime().create_instance(leaf, 0), Strong::new(()));
    runtime().store_strong(object + FIELD, field.as_id());
    catch_payload(|| runtime().release(object));
    assert_eq!(Strong::count(&field), 1);
}

#[test]
fn a_block_whose_dispose_helper_panics_is_removed_from_the_tables() {
    let (block, value) = (create_heap_block(NIL, panic_with_0), Strong::new(()));
    let (weak, policy) = (weak_to(block), Policy { holding: Holding::Retain, atomic: false });
    runtime().set_associated(block, 1, value.as_id(), policy);
    catch_payload(|| runtime().release(block));
    assert_eq!((Strong::count(&value), bits(weak)), (1, NIL));
}

#[test]
fn a_cell_whose_dispose_helper_panics_is_freed() {
    let mut frame = [0_u64; cell::VALUE / WORD + 1];
    let stack_cell = frame.as_mut_ptr().expose_provenance();
    let helpers = Helpers { copy: word_for(copy_nothing), dispose: word_for(panic_with_0) };
    let [first, second] = [(); 2].map(|()| {
        runtime().init_cell(stack_cell, cell::VALUE + WORD, Some(helpers));
        let heap_cell = runtime().retain_cell(stack_cell);
        runtime().release_cell(heap_cell);
        catch_payload(|| runtime().release_cell(heap_cell));
        heap_cell
    });
    assert_eq!(first, second, "the memory is reused");
}
