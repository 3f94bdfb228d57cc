//! The differences between the five layouts.

use std::iter;

use archeck_runtime::TagLayout::{Lsb, Msb, Split};
use archeck_runtime::{Isa, Layout, NIL, TagCodec};

#[test]
fn each_layout_has_the_scheme_and_tags_of_its_machine() {
    let expected = [
        ("arm64", false, Msb),
        ("x86_64", false, Lsb),
        ("arm64e", true, Split),
        ("tiny", false, Lsb),
        ("tiny-modern", true, Split),
    ];
    assert_eq!(Layout::ALL.map(|it| (it.name, it.is_modern(), it.tags)), expected);
}

#[test]
fn only_what_is_neither_nil_nor_tagged_is_an_object() {
    for layout in Layout::ALL {
        let tagged = TagCodec::new(layout.tags, 0).integer(1).unwrap();
        assert_eq!([NIL, tagged, 0x1000].map(|id| layout.is_object(id)), [false, false, true]);
    }
}

#[test]
fn a_full_size_header_counts_to_24_bits() {
    for layout in [Layout::ARM64, Layout::X86_64, Layout::ARM64E] {
        assert_eq!(layout.header_count_limit, 0xff_ffff);
    }
}

#[test]
fn a_tiny_layout_reaches_each_limit_in_a_few_operations() {
    for layout in [&Layout::TINY, &Layout::TINY_MODERN] {
        let fresh = Isa::fresh(0x1000, false, layout);
        assert!(iter::successors(Some(fresh), |isa| isa.retained()).count() <= 4);
        let sizes = [layout.stripes, layout.pool_page_entries, layout.weak.shrink_from];
        assert!(sizes.iter().all(|&size| size <= 4) && layout.header_count_limit < 256);
    }
}

#[test]
fn a_tiny_layout_keeps_the_flags_of_the_machine_that_it_shrinks() {
    for (tiny, full) in [(Layout::TINY, Layout::X86_64), (Layout::TINY_MODERN, Layout::ARM64E)] {
        let mut widened = tiny.isa;
        widened.extra_rc_bits = full.isa.extra_rc_bits;
        assert_eq!(widened, full.isa);
    }
}

#[test]
fn addresses_spread_evenly_over_the_stripes() {
    for layout in Layout::ALL {
        let mut loads = vec![0; layout.stripes];
        (0..2048).for_each(|index| loads[layout.stripe_of(0x10_0000 + 16 * index)] += 1);
        assert_eq!(loads, vec![2048 / layout.stripes; layout.stripes], "{}", layout.name);
    }
}
