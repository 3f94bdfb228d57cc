//! Tagged pointers: small values that live in the pointer itself.

use crate::payload::STRING_TAG;
use crate::{Id, NumberKind, ShortString, Tagged};

/// The tag that says that the real one is in the extended index.
const EXTENDED: u64 = 7;
const FIRST_EXTENDED_TAG: u16 = 8;
const PAYLOAD_BITS: u32 = 60;
const EXTENDED_PAYLOAD_BITS: u32 = 52;

/// In the split layout, extended tags from 136 up have all these bits, and are never obfuscated.
const SPLIT_UNOBFUSCATED: u64 = 1 << 62 | EXTENDED;

/// Where the marker bit, the tag and the payload of a tagged pointer lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TagLayout {
    /// Marker in bit 0, tag above it: Intel Macs.
    Lsb,
    /// Marker in bit 63, tag below it: iPhones up to objc4-781.
    Msb,
    /// Marker in bit 63, tag in the low bits: arm64 from objc4-818.
    Split,
}

impl TagLayout {
    /// The shifts of the tag, the payload, the extended index and the extended payload.
    #[inline]
    const fn shifts(self) -> [u32; 4] {
        match self {
            Self::Lsb => [1, 4, 4, 12],
            Self::Msb => [60, 0, 52, 0],
            Self::Split => [0, 3, 55, 3],
        }
    }

    #[inline]
    const fn marker(self) -> u64 {
        match self {
            Self::Lsb => 1,
            Self::Msb | Self::Split => 1 << 63,
        }
    }

    /// Whether `word` is a tagged pointer.
    #[inline]
    pub const fn is_tagged(self, word: u64) -> bool {
        word & self.marker() != 0
    }
}

/// Makes and reads the tagged pointers of one layout and one secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TagCodec {
    layout: TagLayout,
    mask: u64,
    /// What each basic tag is written as, and the reverse.
    shuffled: [u8; 8],
    unshuffled: [u8; 8],
}

impl TagCodec {
    /// A codec that obfuscates with `obfuscator`, or not at all if that is 0.
    pub fn new(layout: TagLayout, obfuscator: u64) -> Self {
        let mut mask = obfuscator & !layout.marker();
        let mut shuffled = [0, 1, 2, 3, 4, 5, 6, 7];
        if layout == TagLayout::Split {
            mask &= !SPLIT_UNOBFUSCATED;
            let mut digits = obfuscator;
            for tag in 0..EXTENDED {
                let choices = EXTENDED - tag;
                shuffled.swap(tag as usize, (tag + digits % choices) as usize);
                digits /= choices;
            }
        }
        let mut unshuffled = [0; 8];
        for tag in 0..8 {
            unshuffled[usize::from(shuffled[usize::from(tag)])] = tag;
        }
        Self { layout, mask, shuffled, unshuffled }
    }

    /// The pointer with this tag and payload. `None` for tag 7, a tag above 263, or a payload
    /// wider than 60 bits (52 from tag 8 up).
    #[inline]
    pub fn pack(&self, tag: u16, payload: u64) -> Option<Id> {
        let [tag_shift, payload_shift, index_shift, extended_shift] = self.layout.shifts();
        let fields = match tag.checked_sub(FIRST_EXTENDED_TAG) {
            None if u64::from(tag) != EXTENDED && payload >> PAYLOAD_BITS == 0 => {
                u64::from(self.shuffled[usize::from(tag)]) << tag_shift | payload << payload_shift
            }
            Some(index @ ..=255) if payload >> EXTENDED_PAYLOAD_BITS == 0 => {
                EXTENDED << tag_shift | u64::from(index) << index_shift | payload << extended_shift
            }
            _ => return None,
        };
        Some(self.obfuscate(self.layout.marker() | fields) as Id)
    }

    /// The tag and payload of a tagged pointer.
    #[inline]
    pub fn unpack(&self, pointer: Id) -> Option<(u16, u64)> {
        if !self.layout.is_tagged(pointer as u64) {
            return None;
        }
        let word = self.obfuscate(pointer as u64);
        let field = |shift: u32, bits: u32| word >> shift & ((1 << bits) - 1);
        let [tag_shift, payload_shift, index_shift, extended_shift] = self.layout.shifts();
        Some(match field(tag_shift, 3) {
            EXTENDED => (
                FIRST_EXTENDED_TAG + field(index_shift, 8) as u16,
                field(extended_shift, EXTENDED_PAYLOAD_BITS),
            ),
            tag => (self.unshuffled[tag as usize].into(), field(payload_shift, PAYLOAD_BITS)),
        })
    }

    /// The pointer for a value, if it fits one.
    #[inline]
    pub fn encode(&self, value: &Tagged) -> Option<Id> {
        let (tag, payload) = value.to_parts()?;
        self.pack(tag, payload)
    }

    /// The value in a tagged pointer.
    #[inline]
    pub fn decode(&self, pointer: Id) -> Option<Tagged> {
        self.unpack(pointer).map(|(tag, payload)| Tagged::from_parts(tag, payload))
    }

    /// The pointer for a string, if it fits one.
    #[inline]
    pub fn string(&self, text: &str) -> Option<Id> {
        self.pack(STRING_TAG, ShortString::payload(text)?)
    }

    /// The pointer for an `int`, or for a `long` if the value needs one, if it fits.
    #[inline]
    pub fn integer(&self, value: i64) -> Option<Id> {
        let kind = if i32::try_from(value).is_ok() { NumberKind::Int } else { NumberKind::Long };
        self.encode(&Tagged::Number(kind, value))
    }

    /// The pointer for a `double`, if it is whole and fits.
    #[inline]
    pub fn double(&self, value: f64) -> Option<Id> {
        let whole = value as i64;
        let is_exact = (whole as f64).to_bits() == value.to_bits();
        self.encode(&Tagged::Number(NumberKind::Double, whole)).filter(|_| is_exact)
    }

    /// The pointer for a date in seconds since 2001, if it fits one.
    #[inline]
    pub fn date(&self, seconds: f64) -> Option<Id> {
        self.encode(&Tagged::Date(seconds))
    }

    /// Its own inverse.
    #[inline]
    fn obfuscate(&self, word: u64) -> u64 {
        let is_split = self.layout == TagLayout::Split;
        let is_exempt = is_split && word & SPLIT_UNOBFUSCATED == SPLIT_UNOBFUSCATED;
        if is_exempt { word } else { word ^ self.mask }
    }
}

#[cfg(test)]
impl TagCodec {
    /// A broken codec, which reads every basic tag as 0.
    pub(crate) fn misreading_tags() -> Self {
        Self { unshuffled: [0; 8], ..Self::new(TagLayout::Lsb, 0) }
    }
}
