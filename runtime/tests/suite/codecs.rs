//! The isa and tagged codecs against published and worked values.

use std::collections::BTreeSet;

use archeck_runtime::TagLayout::{Lsb, Msb, Split};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::probe::*;

const CLASS: usize = 0x1_0000_8000;

const fn modern(layout: Layout) -> Layout {
    Layout { scheme: Scheme::Modern, isa: IsaBits { deallocating: 0, ..layout.isa }, ..layout }
}

/// The word and count when fresh, full, spilled, emptied, after a borrow, after one retain of a
/// fresh object, and after one release of it.
fn trace_isa(layout: &Layout) -> [(u64, u64); 7] {
    let (fresh, half) = (Isa::fresh(CLASS, false, layout), layout.half());
    let full = std::iter::successors(Some(fresh), |isa| isa.retained()).last().unwrap();
    let spilled = full.spilled();
    let emptied = (0..half).fold(spilled, |isa, _| isa.released().unwrap());
    assert!(emptied.released().is_none());
    let dying = fresh.released().unwrap();
    assert!(dying.is_deallocating() && dying.released().is_none());
    let steps = [
        (fresh, 0),
        (full, 0),
        (spilled, half),
        (emptied, half),
        (emptied.borrowed(half, 0), 0),
        (fresh.retained().unwrap(), 0),
        (dying, 0),
    ];
    steps.map(|(isa, side)| (isa.word(), isa.count(side)))
}

#[test]
fn a_classic_arm64_isa_spills_and_borrows_bit_for_bit() {
    let expected = [
        (0x000001a100008001, 1),
        (0xffffe1a100008001, 524288),
        (0x800011a100008001, 524289),
        (0x000011a100008001, 262145),
        (0x7ffff1a100008001, 262144),
        (0x000021a100008001, 2),
        (0x000009a100008001, 1),
    ];
    assert_eq!(trace_isa(&Layout::ARM64), expected);
}

#[test]
fn a_classic_x86_64_isa_spills_and_borrows_bit_for_bit() {
    let expected = [
        (0x001d800100008001, 1),
        (0xff1d800100008001, 256),
        (0x809d800100008001, 257),
        (0x009d800100008001, 129),
        (0x7f9d800100008001, 128),
        (0x011d800100008001, 2),
        (0x005d800100008001, 1),
    ];
    assert_eq!(trace_isa(&Layout::X86_64), expected);
}

#[test]
fn a_modern_x86_64_isa_spills_and_borrows_bit_for_bit() {
    let expected = [
        (0x011d800100008001, 1),
        (0xff1d800100008001, 255),
        (0x809d800100008001, 256),
        (0x009d800100008001, 128),
        (0x7f1d800100008001, 127),
        (0x021d800100008001, 2),
        (0x001d800100008001, 0),
    ];
    assert_eq!(trace_isa(&modern(Layout::X86_64)), expected);
}

#[test]
fn an_arm64e_isa_spills_and_borrows_bit_for_bit() {
    let expected = [
        (0x0100000100008001, 1),
        (0xff00000100008001, 255),
        (0x8080000100008001, 256),
        (0x0080000100008001, 128),
        (0x7f00000100008001, 127),
        (0x0200000100008001, 2),
        (0x0000000100008001, 0),
    ];
    assert_eq!(trace_isa(&Layout::ARM64E), expected);
}

#[test]
fn a_modern_arm64_isa_spills_and_borrows_bit_for_bit() {
    let [fresh, _, spilled, _, borrowed, ..] = trace_isa(&modern(Layout::ARM64));
    assert_eq!(fresh, (0x000021a100008001, 1));
    assert_eq!(spilled, (0x800011a100008001, 524288));
    assert_eq!(borrowed, (0x7fffe1a100008001, 262143));
}

#[test]
fn each_flag_is_its_own_bit() {
    let bits = [(Layout::ARM64, 42, 44), (Layout::X86_64, 53, 55), (Layout::ARM64E, 2, 55)];
    for (layout, weak, side) in bits {
        let flags = |bit: u32| {
            let isa = Isa::new(1 | 1 << bit, &layout);
            [isa.has_assoc(), isa.weakly_referenced(), isa.has_sidetable_rc(), isa.has_cxx_dtor()]
        };
        assert_eq!(flags(1), [true, false, false, false]);
        assert_eq!(flags(weak), [false, true, false, false]);
        assert_eq!(flags(side), [false, false, true, false]);
        assert_eq!(flags(2)[3], !layout.is_modern());
    }
}

#[test]
fn a_raw_isa_is_only_a_class() {
    for layout in Layout::ALL {
        let raw = Isa::new(0x0fff_ffff_ffff_fff8, layout);
        assert_eq!((raw.class(), raw.count(4)), (0x0fff_ffff_ffff_fff8, 5));
        assert!(!raw.has_magic() && !raw.is_deallocating() && !raw.weakly_referenced());
        assert!(raw.retained().is_none() && raw.released().is_none());
    }
}

#[test]
fn a_stripe_mixes_two_runs_of_address_bits() {
    let address = 0x1234_5670;
    assert_eq!(Layout::ARM64.stripe_of(address), ((address / 16) ^ (address / 512)) % 8);
    assert_eq!(Layout::X86_64.stripe_of(address), ((address / 16) ^ (address / 512)) % 64);
}

#[test]
fn layouts_are_found_by_name() {
    for name in ["arm64", "x86_64", "arm64e", "tiny", "tiny-modern"] {
        assert_eq!(Layout::by_name(name).map(|layout| layout.name), Some(name));
    }
    assert_eq!(Layout::by_name("armv7"), None);
}

fn plain_codec() -> [TagCodec; 3] {
    [Lsb, Msb, Split].map(|layout| TagCodec::new(layout, 0))
}

#[test]
fn strings_pack_as_foundation_packs_them() {
    let vectors = [
        ("a", [0x0000000000006115, 0xa000000000000611, 0x800000000000308a]),
        ("abc", [0x0000000063626135, 0xa000000006362613, 0x8000000031b1309a]),
        ("abcdefg", [0x6766656463626175, 0xa676665646362617, 0xb3b332b231b130ba]),
        ("abcdefgh", [0x0022038a01169585, 0xa0022038a0116958, 0x801101c5008b4ac2]),
        ("abcdefghi", [0x0880e28045a54195, 0xa0880e28045a5419, 0x8440714022d2a0ca]),
        ("123456789", [0x1ea1f72bb30ab195, 0xa1ea1f72bb30ab19, 0x8f50fb95d98558ca]),
        ("aaaaaaaaaa", [0x01084210842108a5, 0xa01084210842108a, 0x8084210842108452]),
        ("eilotrm.apd", [0x0022190a63a12ab5, 0xa0022190a63a12ab, 0x80110c8531d0955a]),
    ];
    for (text, pointers) in vectors {
        assert_eq!(plain_codec().map(|codec| codec.string(text)), pointers.map(Some), "{text}");
    }
}

#[test]
fn a_string_outside_the_alphabet_of_its_length_does_not_fit() {
    for text in ["abcdefghij", "abcdefgq", "aaaaaaaaaaaa", "eeeeeeeeeeee", "é"] {
        assert_eq!(plain_codec().map(|codec| codec.string(text)), [None; 3], "{text}");
    }
}

#[test]
fn numbers_pack_as_foundation_packs_them() {
    let [_, msb, _] = plain_codec();
    let ones = [0x127, 0xb000000000000012, 0x8000000000000093];
    assert_eq!(plain_codec().map(|codec| codec.integer(1)), ones.map(Some));
    assert_eq!(msb.integer(-1), Some(0xbffffffffffffff2));
    assert_eq!(msb.double(1.0), Some(0xb000000000000015));
    assert_eq!(msb.decode(0xb000000000000013), Some(Tagged::Number(NumberKind::Long, 1)));
}

#[test]
fn only_whole_numbers_of_56_bits_fit() {
    let [codec, ..] = plain_codec();
    let edges = [-(1 << 55) - 1, -(1 << 55), (1 << 55) - 1, 1 << 55];
    assert_eq!(edges.map(|edge| codec.integer(edge).is_some()), [false, true, true, false]);
    assert_eq!([1.5, -0.0, f64::NAN, 1e30].map(|real| codec.double(real)), [None; 4]);
}

#[test]
fn a_date_is_a_double_with_a_short_exponent() {
    let [_, msb, _] = plain_codec();
    assert_eq!(msb.date(0.0), Some(0xe000000000000000));
    assert_eq!(msb.date(1.0), Some(0xe100000000000000));
    assert_eq!(msb.date(-1.5), Some(0xe908000000000000));
    assert_eq!([1e30, 1e-30, 1.0 / 65536.0].map(|seconds| msb.date(seconds)), [None; 3]);
}

#[test]
fn extended_tags_run_from_8_to_263() {
    let pointers = [0x108f, 0xf080000000000001, 0x840000000000000f];
    assert_eq!(plain_codec().map(|codec| codec.pack(16, 1)), pointers.map(Some));
    for codec in plain_codec() {
        assert_eq!(codec.unpack(codec.pack(263, 5).unwrap()), Some((263, 5)));
        let refused = [(7, 0), (264, 0), (0, 1 << 60), (8, 1 << 52)];
        assert_eq!(refused.map(|(tag, payload)| codec.pack(tag, payload)), [None; 4]);
    }
}

#[test]
fn obfuscation_keeps_the_marker_and_skips_the_high_split_tags() {
    let secret = 0xfedc_ba98_7654_3211;
    for (layout, clear) in [Lsb, Msb, Split].into_iter().zip(plain_codec()) {
        let codec = TagCodec::new(layout, secret);
        let pointer = codec.string("abc").unwrap();
        assert!(layout.is_tagged(pointer as u64) && Some(pointer) != clear.string("abc"));
        assert_ne!(codec.pack(135, 9), clear.pack(135, 9));
        assert_eq!(codec.pack(136, 9) == clear.pack(136, 9), layout == Split);
    }
    let low_bits = |tag| TagCodec::new(Split, secret).pack(tag, 0).unwrap() & 7;
    assert!((0..7).any(|tag| low_bits(tag) != usize::from(tag)), "the tags are shuffled");
}

#[test]
fn each_secret_shuffles_the_split_tags_in_one_of_all_their_orders() {
    let order = |secret| {
        let codec = TagCodec::new(Split, secret);
        [0, 1, 2, 3, 4, 5, 6].map(|tag| codec.pack(tag, 0).unwrap() & 7)
    };
    let orders: BTreeSet<_> = (0..5040).map(order).collect();
    assert_eq!(orders.len(), 5040);
    assert!(orders.iter().flatten().all(|&tag| tag != 7), "7 always means an extended tag");
}

#[test]
fn obfuscation_flips_the_bits_of_the_secret_that_its_layout_allows() {
    let flipped = |layout| {
        let pack = |secret| TagCodec::new(layout, secret).pack(8, 0).unwrap();
        pack(u64::MAX) ^ pack(0)
    };
    assert_eq!([Lsb, Msb, Split].map(flipped), [!1, !(1 << 63), 0x3fff_ffff_ffff_fff8]);
}

#[test]
fn a_payload_that_no_string_or_number_has_is_left_as_it_is() {
    let too_long = (2, 12);
    let more_characters_than_its_length = (2, 0x6161 << 4 | 1);
    let not_ascii = (2, 0x80 << 4 | 1);
    let unknown_type = (3, 6);
    for (tag, payload) in [too_long, more_characters_than_its_length, not_ascii, unknown_type] {
        for codec in plain_codec() {
            let decoded = codec.decode(codec.pack(tag, payload).unwrap());
            assert_eq!(decoded, Some(Tagged::Other { tag, payload }));
        }
    }
}

#[test]
fn a_string_of_each_length_reads_back_and_packs_again() {
    for codec in plain_codec() {
        for text in (0..=11).map(|len| &"Ic ufkMShj1"[..len]) {
            let value = Tagged::String(ShortString::new(text).unwrap());
            assert_eq!(codec.encode(&value), codec.string(text));
            assert_eq!(codec.decode(codec.string(text).unwrap()), Some(value));
        }
    }
}

#[test]
fn a_short_string_is_up_to_11_ascii_characters_and_prints_as_them() {
    assert_eq!(["twelve chars", "é"].map(ShortString::new), [None; 2]);
    assert_eq!(format!("{:?}", ShortString::new("a\n").unwrap()), r#""a\n""#);
}

#[test]
fn dates_fit_across_128_powers_of_two_on_either_side_of_2001() {
    let [codec, ..] = plain_codec();
    let read_back = |seconds| codec.decode(codec.date(seconds)?);
    for sign in [1.0, -1.0] {
        let date = |exponent| sign * 1.25 * 2_f64.powi(exponent);
        for seconds in (-80..48).map(date).chain([0.0]) {
            assert_eq!(read_back(seconds), Some(Tagged::Date(seconds)));
        }
        assert_eq!([date(-81), date(48)].map(read_back), [None; 2]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: scaled(2000) as u32,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn words_and_values_survive_a_round_trip(
        words: [u8; 16],
        text in "[a-z .]{0,12}|[ -~]{0,9}|\\PC{0,4}",
    ) {
        check_codecs(&[&words, text.as_bytes()].concat());
    }
}
