//! How values cross a call: as a sequence of words, one for each scalar in their IR type.
//!
//! An integer is zero-extended, and a `float` is its 32 bits. So a struct that Clang passes in
//! registers is one word for each, and one that it passes by address is a [`Pointer`].

use archeck_objc::contents::Referent;
use smallvec::SmallVec;

pub type Words = SmallVec<[u64; 6]>;

/// An object, a class, a block or nil.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u64);

/// Any other address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pointer(pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Selector(pub u64);

impl Id {
    pub const NIL: Self = Self(0);

    pub const fn is_nil(self) -> bool {
        self.0 == 0
    }

    /// Whether it is an object with a count, and not nil, a tagged value or a class.
    #[inline]
    pub const fn is_counted(self) -> bool {
        self.0 as i64 > 0
    }
}

impl Pointer {
    pub const NULL: Self = Self(0);

    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    #[must_use]
    pub const fn offset(self, bytes: u64) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

impl From<Id> for Referent {
    fn from(id: Id) -> Self {
        Self::Bits(id.0)
    }
}

impl From<Pointer> for Referent {
    fn from(pointer: Pointer) -> Self {
        Self::Bits(pointer.0)
    }
}

/// A type of argument or result. A tuple is a list of arguments.
pub trait Abi: Sized {
    /// Its Objective-C type encoding.
    const ENCODING: &'static str = "";

    /// Takes its words from the front of `words`. Missing ones are 0.
    fn take_words(words: &mut &[u64]) -> Self;

    fn push_words(self, words: &mut Words);

    fn into_words(self) -> Words {
        let mut words = Words::new();
        self.push_words(&mut words);
        words
    }
}

macro_rules! implement_scalars {
    ($($type:ty, $encoding:literal, $from_word:expr, $into_word:expr;)*) => {$(
        impl Abi for $type {
            const ENCODING: &'static str = $encoding;

            #[inline]
            fn take_words(words: &mut &[u64]) -> Self {
                $from_word(words.split_off_first().copied().unwrap_or(0))
            }

            #[inline]
            fn push_words(self, words: &mut Words) {
                words.push($into_word(self));
            }
        }
    )*};
}

implement_scalars! {
    bool, "B", |word| word & 0xff != 0, u64::from;
    i8, "c", |word| word as i8, |it| u64::from(it as u8);
    u8, "C", |word| word as u8, u64::from;
    i16, "s", |word| word as i16, |it| u64::from(it as u16);
    u16, "S", |word| word as u16, u64::from;
    i32, "i", |word| word as i32, |it| u64::from(it as u32);
    u32, "I", |word| word as u32, u64::from;
    i64, "q", |word| word as i64, |it| it as u64;
    u64, "Q", |word| word, |it| it;
    f32, "f", |word| f32::from_bits(word as u32), |it: f32| u64::from(it.to_bits());
    f64, "d", f64::from_bits, f64::to_bits;
    Id, "@", Id, |it: Id| it.0;
    Pointer, "^v", Pointer, |it: Pointer| it.0;
    Selector, ":", Selector, |it: Selector| it.0;
}

/// All the remaining words, as they are.
impl Abi for Words {
    fn take_words(words: &mut &[u64]) -> Self {
        std::mem::take(words).into()
    }

    fn push_words(self, words: &mut Words) {
        words.extend(self);
    }
}

impl Abi for () {
    const ENCODING: &'static str = "v";

    fn take_words(_: &mut &[u64]) -> Self {}

    fn push_words(self, _: &mut Words) {}
}

macro_rules! implement_tuples {
    ($(($($name:ident),+))*) => {$(
        impl<$($name: Abi),+> Abi for ($($name,)+) {
            fn take_words(words: &mut &[u64]) -> Self {
                ($($name::take_words(words),)+)
            }

            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn push_words(self, words: &mut Words) {
                let ($($name,)+) = self;
                $($name.push_words(words);)+
            }
        }
    )*};
}

implement_tuples!((A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F));
