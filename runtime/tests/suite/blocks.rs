use crate::probe::*;

/// A literal that captures one object.
fn literal(kind: Kind, captured: Id) -> Id {
    extern "C-unwind" fn copy(to: Id, _: Id) -> Id {
        runtime().retain(bits(to + block::CAPTURES))
    }
    create_literal(kind, captured, copy, release_capture)
}

fn count_at(flags: usize) -> u64 {
    (bits(flags) as u64 & block::COUNT_MASK) / 2
}

#[test]
fn only_a_stack_block_is_copied_and_only_a_heap_block_is_counted() {
    let (global, stack) = (literal(Kind::GlobalBlock, NIL), literal(Kind::StackBlock, NIL));
    let heap = runtime().retain_block(stack);
    assert!(heap != stack && heap != runtime().retain_block(stack));
    assert_eq!([global, heap].map(|block| runtime().retain_block(block)), [global, heap]);
    let blocks = [global, stack, heap].map(|block| runtime().retain(block));
    assert_eq!(blocks.map(|it| count_at(it + block::FLAGS)), [0, 0, 3]);
    assert_eq!(blocks.map(|block| runtime().retain_count(block)), [1; 3]);
}

#[test]
fn a_heap_block_releases_captures_then_associations_then_weak_references() {
    let (deallocs, slot) = (DeallocLog::default(), weak_to(NIL));
    let captured = deallocs.object("captured");
    let associated = deallocs.object_with(Kind::Isa, "associated", move |_| {
        assert!(bits(slot) != NIL && loaded(slot) == NIL);
    });
    let heap = runtime().copy(literal(Kind::StackBlock, captured));
    runtime().store_weak(slot, heap, STORE);
    let policy = Policy { holding: Holding::Retain, atomic: true };
    runtime().set_associated(heap, 1, associated, policy);
    assert_eq!(loaded(slot), heap);
    [captured, associated, heap].into_iter().for_each(|object| runtime().release(object));
    assert_eq!((deallocs.take(), bits(slot)), ("captured associated".into(), NIL));
}

#[test]
fn a_blocks_count_saturates_at_32767() {
    let heap = runtime().copy_block(literal(Kind::StackBlock, NIL));
    retain_times(heap, 40_000);
    release_times(heap, 50_000);
    assert_eq!(count_at(heap + block::FLAGS), 32_767);
}

#[test]
fn a_promoted_cell_counts_its_scope_and_each_block() {
    let stack = leak_words();
    runtime().init_cell(stack, cell::VALUE_WITHOUT_HELPERS + WORD, None);
    runtime().platform().write_slot(stack + cell::VALUE_WITHOUT_HELPERS, 42);
    runtime().release_cell(stack);
    let heap = runtime().retain_cell(stack);
    assert_eq!([stack, heap].map(|it| bits(it + cell::FORWARDING)), [heap; 2]);
    assert_eq!((count_at(heap + cell::FLAGS), bits(heap + cell::VALUE_WITHOUT_HELPERS)), (2, 42));
    assert_eq!((runtime().retain_cell(stack), count_at(heap + cell::FLAGS)), (heap, 3));
    runtime().release_cell(stack);
    assert_eq!(count_at(heap + cell::FLAGS), 2);
}
