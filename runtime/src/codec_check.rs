//! Round-trip checks of the isa and tagged codecs, for property tests and fuzzers to share.

use crate::{Isa, Layout, TagCodec, Tagged};

/// Checks both codecs on every layout, with inputs drawn from any bytes.
///
/// # Panics
///
/// If a value does not survive its round trip, or a transition changes what it should not.
pub fn check_codecs(bytes: &[u8]) {
    let mut words = [[0; 8]; 2];
    words.as_flattened_mut().iter_mut().zip(bytes).for_each(|(to, &from)| *to = from);
    let [word, secret] = words.map(u64::from_le_bytes);
    let text = String::from_utf8_lossy(bytes.get(16..).unwrap_or_default());
    for layout in Layout::ALL {
        check_isa(Isa::new(word | 1, layout), layout);
        let codec = TagCodec::new(layout.tags, secret);
        check_pointer(&codec, layout, word);
        check_values(&codec, word, &text);
    }
}

fn check_isa(isa: Isa<'_>, layout: &Layout) {
    let fresh = Isa::fresh(isa.class(), isa.has_cxx_dtor(), layout);
    assert!(fresh.is_packed() && fresh.has_magic() && !fresh.is_deallocating(), "{fresh:?}");
    assert_eq!((fresh.class(), fresh.count(0)), (isa.class(), 1));
    assert_eq!(fresh.has_cxx_dtor(), isa.has_cxx_dtor());

    let identity = |isa: Isa<'_>| {
        (isa.class(), isa.has_magic(), isa.has_assoc(), isa.has_cxx_dtor(), isa.weakly_referenced())
    };
    match isa.retained() {
        Some(retained) => {
            assert_eq!((identity(retained), retained.count(0)), (identity(isa), isa.count(0) + 1));
            assert_eq!(retained.released().map(Isa::word), Some(isa.word()));
        }
        None => assert!(isa.is_full() || isa.is_deallocating(), "{isa:?} refused a retain"),
    }
    if isa.is_full() {
        let (spilled, half) = (isa.spilled(), layout.half());
        assert!(spilled.has_sidetable_rc(), "{spilled:?}");
        assert_eq!((identity(spilled), spilled.count(half)), (identity(isa), isa.count(0) + 1));
        let emptied = spilled.with_extra_rc(0);
        let borrowed = emptied.borrowed(half, 0);
        assert!(emptied.released().is_none(), "{emptied:?} did not ask to borrow");
        assert_eq!(identity(borrowed), identity(isa));
        assert_eq!(borrowed.count(0), emptied.count(half) - 1);
    }
}

fn check_pointer(codec: &TagCodec, layout: &Layout, word: u64) {
    let pointer = word as usize;
    let value = codec.decode(pointer);
    assert_eq!(value.is_some(), layout.tags.is_tagged(word), "{word:#x} on {}", layout.name);
    if let Some(value) = value {
        assert_eq!(codec.encode(&value), Some(pointer), "{value:?} on {}", layout.name);
    }
}

fn check_values(codec: &TagCodec, bits: u64, text: &str) {
    let decode = |pointer: Option<usize>| pointer.and_then(|pointer| codec.decode(pointer));
    match decode(codec.string(text)) {
        Some(Tagged::String(decoded)) => assert_eq!(decoded.as_str(), text),
        other => assert!(other.is_none() && (text.len() > 7 || !text.is_ascii()), "{text:?}"),
    }
    let integer = bits as i64 >> (bits % 64);
    match decode(codec.integer(integer)) {
        Some(Tagged::Number(_, decoded)) => assert_eq!(decoded, integer),
        other => assert!(other.is_none() && integer.unsigned_abs() >= 1 << 55, "{integer}"),
    }
    for real in [f64::from_bits(bits), integer as f64] {
        match decode(codec.double(real)) {
            Some(Tagged::Number(_, whole)) => assert_eq!((whole as f64).to_bits(), real.to_bits()),
            other => assert_eq!(other, None),
        }
        match decode(codec.date(real)) {
            Some(Tagged::Date(decoded)) => assert_eq!(decoded.to_bits(), real.to_bits()),
            other => assert!(other.is_none() && !(1.0..1e12).contains(&real.abs()), "{real}"),
        }
    }
}

/// Each check must fail on a broken codec.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::{IsaBits, TagLayout};

    #[test]
    #[should_panic(expected = "left == right")]
    fn a_count_that_overlaps_the_class_is_detected() {
        let isa = IsaBits { class_mask: !7, ..Layout::ARM64E.isa };
        let layout = Layout { isa, ..Layout::ARM64E };
        check_isa(Isa::new(1, &layout), &layout);
    }

    #[test]
    #[should_panic(expected = "0x1 on arm64")]
    fn a_codec_with_another_layouts_marker_is_detected() {
        check_pointer(&TagCodec::new(TagLayout::Lsb, 0), &Layout::ARM64, 1);
    }

    #[test]
    #[should_panic(expected = "text")]
    fn a_codec_that_misreads_its_own_tags_is_detected() {
        check_values(&TagCodec::misreading_tags(), 0, "text");
    }
}
