//! How strings, numbers and dates fit the 60-bit payload of a tagged pointer.

use std::fmt;

pub(crate) const STRING_TAG: u16 = 2;
const NUMBER_TAG: u16 = 3;
const DATE_TAG: u16 = 6;

/// A value held in a tagged pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tagged {
    /// A string.
    String(ShortString),
    /// A whole number of at most 56 bits, and the C type that it came as.
    Number(NumberKind, i64),
    /// Seconds since the start of 2001.
    Date(f64),
    /// Any other tag, or a payload that no string, number or date has.
    Other {
        /// 0 to 6, or 8 to 263.
        tag: u16,
        /// The bits beside the tag.
        payload: u64,
    },
}

/// The C type of a tagged number, in the order of their codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they are C's names")]
pub enum NumberKind {
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

impl Tagged {
    #[inline]
    pub(crate) fn to_parts(self) -> Option<(u16, u64)> {
        match self {
            Self::String(text) => Some((STRING_TAG, ShortString::payload(text.as_str())?)),
            Self::Number(kind, value) => (value << 8 >> 8 == value)
                .then_some((NUMBER_TAG, (value as u64) << 8 >> 4 | kind as u64)),
            Self::Date(seconds) => Some((DATE_TAG, date_payload(seconds)?)),
            Self::Other { tag, payload } => Some((tag, payload)),
        }
    }

    #[inline]
    pub(crate) fn from_parts(tag: u16, payload: u64) -> Self {
        use NumberKind::{Char, Double, Float, Int, Long, Short};
        let known = match tag {
            STRING_TAG => ShortString::from_payload(payload).map(Self::String),
            NUMBER_TAG => [Char, Short, Int, Long, Float, Double]
                .get(payload as usize & 0xf)
                .map(|&kind| Self::Number(kind, (payload as i64) << 4 >> 8)),
            DATE_TAG => Some(Self::Date(date_seconds(payload))),
            _ => None,
        };
        known.unwrap_or(Self::Other { tag, payload })
    }
}

/// A date is a double whose exponent is cut to 7 signed bits around this bias.
const DATE_BIAS: i64 = 0x3ef;
const FRACTION_BITS: u32 = 52;
const FRACTION: u64 = (1 << FRACTION_BITS) - 1;

fn date_payload(seconds: f64) -> Option<u64> {
    let bits = seconds.to_bits();
    if bits == 0 {
        return Some(0);
    }
    let exponent = (bits >> FRACTION_BITS & 0x7ff) as i64 - DATE_BIAS;
    let payload = bits >> 63 << 59 | (exponent as u64 & 0x7f) << FRACTION_BITS | bits & FRACTION;
    // Payload 0 is taken by 0.0.
    ((-64..64).contains(&exponent) && payload != 0).then_some(payload)
}

fn date_seconds(payload: u64) -> f64 {
    if payload == 0 {
        return 0.0;
    }
    let exponent = ((payload as i64) << 5 >> 57) + DATE_BIAS;
    f64::from_bits(payload >> 59 << 63 | (exponent as u64) << FRACTION_BITS | payload & FRACTION)
}

/// The characters of strings too long for 8 bits each, commonest first.
const ALPHABET: &[u8; 64] = b"eilotrm.apdnsIc ufkMShjTRxgC4013bDNvwyUL2O856P-B79AFKEWV_zGJ/HYX";

/// Each byte's index in [`ALPHABET`], or 255.
const ALPHABET_INDEXES: [u8; 256] = {
    let mut indexes = [u8::MAX; 256];
    let mut index = 0;
    while index < ALPHABET.len() {
        indexes[ALPHABET[index] as usize] = index as u8;
        index += 1;
    }
    indexes
};

const MAX_LEN: usize = 11;
const NOT_ASCII: u64 = 0x8080_8080_8080_8080;

/// Up to 11 ASCII characters. Beyond 7, only those of a smaller alphabet fit a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShortString {
    len: u8,
    bytes: [u8; MAX_LEN],
}

impl ShortString {
    /// `None` if `text` is longer, or is not ASCII.
    #[inline]
    pub fn new(text: &str) -> Option<Self> {
        let mut bytes = [0; MAX_LEN];
        bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        text.is_ascii().then_some(Self { len: text.len() as u8, bytes })
    }

    /// The characters.
    #[inline]
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.len.into()]).expect("a short string is ASCII")
    }

    #[inline]
    const fn character_bits(len: usize) -> u32 {
        match len {
            ..=7 => 8,
            8 | 9 => 6,
            _ => 5,
        }
    }

    #[inline]
    pub(crate) fn payload(text: &str) -> Option<u64> {
        let characters = match Self::character_bits(text.len()) {
            _ if text.len() > MAX_LEN => None,
            8 => Some(text.bytes().rev().fold(0, |packed, byte| packed << 8 | u64::from(byte)))
                .filter(|packed| packed & NOT_ASCII == 0),
            bits => text.bytes().try_fold(0, |packed, byte| {
                let index = u64::from(ALPHABET_INDEXES[usize::from(byte)]);
                (index >> bits == 0).then_some(packed << bits | index)
            }),
        };
        Some(characters? << 4 | text.len() as u64)
    }

    #[inline]
    fn from_payload(payload: u64) -> Option<Self> {
        let (len, characters) = (payload as usize & 0xf, payload >> 4);
        let bits = Self::character_bits(len) as usize;
        if len > MAX_LEN || characters >> (len * bits) != 0 {
            return None;
        }
        let mut bytes = [0; MAX_LEN];
        if bits == 8 {
            (characters & NOT_ASCII == 0).then_some(())?;
            bytes[..8].copy_from_slice(&characters.to_le_bytes());
        } else {
            for (index, byte) in bytes[..len].iter_mut().rev().enumerate() {
                *byte = ALPHABET[characters as usize >> (index * bits) & ((1 << bits) - 1)];
            }
        }
        Some(Self { len: len as u8, bytes })
    }
}

impl fmt::Debug for ShortString {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(formatter)
    }
}
