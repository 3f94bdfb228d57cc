//! Blocks and `__block` cells, word by word as the Blocks ABI has them.

use super::test_runtime::*;

fn helpers(rt: TestRuntime, calls: &CallLog) -> Option<Helpers> {
    let [copy, dispose] = ["copy", "dispose"].map(|name| rt.function(calls.recorder(name)));
    Some(Helpers { copy, dispose })
}

#[test]
fn a_literal_has_the_flags_that_a_compiler_gives_it() {
    let rt = TestRuntime::new(MODERN);
    let some = helpers(rt, &CallLog::default());
    let literals = [(Kind::StackBlock, None), (Kind::StackBlock, some), (Kind::GlobalBlock, None)];
    let flags = literals.map(|(kind, helpers)| rt.bits(rt.literal(kind, helpers) + block::FLAGS));
    assert_eq!(flags, [0, 0x200_0000, 0x1000_0000]);
}

#[test]
fn a_heap_copy_has_the_literals_contents_and_calls_helpers_only_if_there_are_any() {
    let (rt, calls) = (TestRuntime::new(MODERN), CallLog::default());
    let cases = [(None, 0x100_0002, ""), (helpers(rt, &calls), 0x300_0002, "copy dispose")];
    for (helpers, flags, expected) in cases {
        let (stack, mut heap) = (rt.literal(Kind::StackBlock, helpers), NIL);
        rt.platform().write_slot(stack + block::CAPTURES, 42);
        assert_eq!(rt.marks(|| heap = rt.copy_block(stack)), [BlockCopied]);
        let words = [block::FLAGS, block::INVOKE, block::CAPTURES].map(|at| rt.bits(heap + at));
        assert_eq!(words, [flags, 0x77, 42]);
        assert_eq!(rt.record(|| rt.release_block(heap)).locks, []);
        assert_eq!((calls.take(), rt.is_clean()), (expected.into(), true));
    }
}

#[test]
fn nil_and_a_global_block_are_their_own_copies_and_are_never_deallocated() {
    let rt = TestRuntime::new(MODERN);
    for block in [NIL, rt.literal(Kind::GlobalBlock, None)] {
        assert_eq!((rt.copy_block(block), rt.retain_block(block)), (block, block));
        (0..3).for_each(|_| rt.release_block(block));
    }
    assert!(rt.is_clean());
}

#[test]
fn a_block_or_cell_whose_count_is_saturated_is_shared_permanently() {
    let rt = TestRuntime::new(MODERN);
    let (block, stack) = (rt.heap_block(), rt.words(4));
    rt.init_cell(stack, 4 * WORD, None);
    let (cell, slot) = (rt.retain_cell(stack), rt.weak_to(block));
    let saturated = [block + block::FLAGS, cell + cell::FLAGS].map(|at| {
        rt.platform().write(at, rt.platform().read(at) | block::COUNT_MASK);
        rt.bits(at)
    });
    assert_eq!([rt.copy_block(block), rt.load_weak_retained(slot)], [block; 2]);
    assert_eq!(rt.retain_cell(stack), cell);
    rt.release_block(block);
    rt.release_cell(cell);
    assert_eq!([block + block::FLAGS, cell + cell::FLAGS].map(|at| rt.bits(at)), saturated);
}

#[test]
fn a_deallocating_block_rejects_weak_references_and_drops_a_late_association() {
    let rt = TestRuntime::new(MODERN);
    let slot = rt.weak_to(NIL);
    let dispose = rt.function(move |dying| {
        assert_eq!(rt.load_weak_retained(slot), NIL);
        assert_eq!(rt.store_weak(rt.weak_to(NIL), dying, OR_NIL), NIL);
        rt.set_associated(dying, 1, rt.tagged(), RETAIN);
    });
    let helpers = Helpers { copy: rt.function(|_| {}), dispose };
    let block = rt.copy_block(rt.literal(Kind::StackBlock, Some(helpers)));
    rt.store_weak(slot, block, STORE);
    rt.release(block);
    assert_eq!((rt.bits(slot), rt.is_clean()), (NIL, true));
}

#[test]
fn a_cell_is_promoted_with_a_count_of_two_and_freed_by_the_second_release() {
    let (rt, calls) = (TestRuntime::new(MODERN), CallLog::default());
    let cases = [
        (None, cell::VALUE_WITHOUT_HELPERS, 0x20_0100_0004, 42, ""),
        (helpers(rt, &calls), cell::VALUE, 0x30_0300_0004, 0, "copy dispose"),
    ];
    // With helpers, it is for them to move the value.
    for (helpers, offset, flags, value, expected) in cases {
        let (stack, mut heap) = (rt.words(offset / WORD + 1), 0);
        rt.init_cell(stack, offset + WORD, helpers);
        rt.platform().write_slot(stack + offset, 42);
        assert_eq!(rt.marks(|| heap = rt.retain_cell(stack)), [CellPromotion]);
        assert_eq!([cell::FLAGS, offset].map(|at| rt.bits(heap + at)), [flags, value]);
        assert!(!rt.record(|| rt.release_cell(stack)).steps.contains(&Call));
        assert_eq!(rt.allocated(Purpose::Cell), [offset + WORD]);
        rt.release_cell(heap);
        assert_eq!((calls.take(), rt.is_clean()), (expected.into(), true));
    }
}

#[test]
fn only_a_cell_with_an_extended_layout_has_a_layout_string_to_copy() {
    let rt = TestRuntime::new(MODERN);
    for (layout, copied) in [(0, 0), (1, 42), (3, 0)] {
        let stack = rt.words(7);
        rt.init_cell(stack, 7 * WORD, helpers(rt, &CallLog::default()));
        let flags = rt.platform().read(stack + cell::FLAGS) | layout << 28;
        rt.platform().write(stack + cell::FLAGS, flags);
        [0, WORD].into_iter().for_each(|at| rt.platform().write(stack + cell::VALUE + at, 42));
        let heap = rt.retain_cell(stack);
        assert_eq!([0, WORD].map(|at| rt.bits(heap + cell::VALUE + at)), [copied, 0]);
    }
}

#[test]
fn a_signature_is_read_after_any_helpers_and_only_if_the_flags_have_one() {
    for (helpers, offset) in [(None, 16), (Some(Helpers { copy: 1, dispose: 2 }), 32)] {
        let rt = TestRuntime::new(MODERN);
        let literal = rt.literal(Kind::StackBlock, helpers);
        let descriptor = rt.words(5);
        rt.init_descriptor(descriptor, 40, helpers);
        rt.platform().write(descriptor + offset, 0x5160);
        rt.platform().write_slot(literal + block::DESCRIPTOR, descriptor);
        assert_eq!((rt.get_block_size(literal), rt.get_block_signature(literal)), (40, 0));
        rt.platform().write_slot(literal + block::FLAGS, rt.bits(literal + block::FLAGS) | 1 << 30);
        assert_eq!(rt.get_block_signature(literal), 0x5160);
    }
}
