//! The first word of an object, as a value with pure transitions.

use std::fmt;

use crate::Layout;

const NONPOINTER: u64 = 1;
const HAS_ASSOC: u64 = 1 << 1;

/// An isa word, read by a layout. A raw isa is the class's address, and has no other fields.
#[derive(Clone, Copy)]
pub struct Isa<'l> {
    word: u64,
    layout: &'l Layout,
}

impl<'l> Isa<'l> {
    /// Reads `word` by `layout`.
    #[inline]
    pub const fn new(word: u64, layout: &'l Layout) -> Self {
        Self { word, layout }
    }

    /// The packed isa of a new object, whose count is 1.
    #[inline]
    pub const fn fresh(class: usize, has_destructor: bool, layout: &'l Layout) -> Self {
        Self::new(layout.isa.magic_value, layout)
            .with_class(class, has_destructor)
            .with_extra_rc(layout.is_modern() as u64)
    }

    /// The bits.
    #[inline]
    pub const fn word(self) -> u64 {
        self.word
    }

    /// The `nonpointer` bit.
    #[inline]
    pub const fn is_packed(self) -> bool {
        self.word & NONPOINTER != 0
    }

    /// Whether the bits that tell a packed isa from garbage are right.
    pub const fn has_magic(self) -> bool {
        self.word & self.layout.isa.magic_mask == self.layout.isa.magic_value
    }

    /// The address of the class.
    #[inline]
    pub const fn class(self) -> usize {
        (if self.is_packed() { self.word & self.layout.isa.class_mask } else { self.word }) as usize
    }

    /// The `has_assoc` bit.
    #[inline]
    pub const fn has_assoc(self) -> bool {
        self.has(HAS_ASSOC)
    }

    /// The `has_cxx_dtor` bit, which is false in a layout without one.
    #[inline]
    pub const fn has_cxx_dtor(self) -> bool {
        self.has(self.layout.isa.has_cxx_dtor)
    }

    /// The `weakly_referenced` bit.
    #[inline]
    pub const fn weakly_referenced(self) -> bool {
        self.has(self.layout.isa.weakly_referenced)
    }

    /// The `has_sidetable_rc` bit.
    #[inline]
    pub const fn has_sidetable_rc(self) -> bool {
        self.has(self.layout.isa.has_sidetable_rc)
    }

    /// Whether the last release has happened: a bit, or in the modern scheme a count of 0.
    #[inline]
    pub const fn is_deallocating(self) -> bool {
        if self.layout.is_modern() {
            self.is_packed() && self.extra_rc() == 0 && !self.has_sidetable_rc()
        } else {
            self.has(self.layout.isa.deallocating)
        }
    }

    /// The inline count.
    #[inline]
    pub const fn extra_rc(self) -> u64 {
        if self.is_packed() { self.word >> self.count_shift() } else { 0 }
    }

    /// The retain count of an object with this isa and `side` in its side table.
    #[inline]
    pub const fn count(self, side: u64) -> u64 {
        let implied = !(self.is_packed() && self.layout.is_modern());
        implied as u64 + self.extra_rc() + side
    }

    /// After a retain, if that needs nothing but this word.
    #[inline]
    pub fn retained(self) -> Option<Self> {
        let ignored = self.layout.is_modern() && self.is_deallocating();
        let word = self.word.checked_add(self.count_unit())?;
        (self.is_packed() && !ignored).then_some(Self { word, ..self })
    }

    /// After a release, if that needs nothing but this word.
    #[inline]
    pub fn released(self) -> Option<Self> {
        if !self.is_packed() {
            return None;
        }
        match self.word.checked_sub(self.count_unit()) {
            Some(word) => Some(Self { word, ..self }),
            None if self.has_sidetable_rc() || self.is_deallocating() => None,
            None => Some(self.deallocating()),
        }
    }

    /// Whether a retain would overflow the inline count.
    #[inline]
    pub const fn is_full(self) -> bool {
        self.extra_rc() == 2 * self.layout.half() - 1
    }

    /// After a retain of a full isa, which leaves half the range to the side table.
    pub const fn spilled(self) -> Self {
        self.with_extra_rc(self.layout.half()).with(self.layout.isa.has_sidetable_rc, true)
    }

    /// After a release that took `taken` from the side table, and left `left` there.
    pub const fn borrowed(self, taken: u64, left: u64) -> Self {
        let flagged = left > 0 || !self.layout.is_modern();
        self.with_extra_rc(taken - 1).with_sidetable_rc(flagged)
    }

    /// After the last release, when neither count has anything left.
    #[inline]
    pub(crate) const fn deallocating(self) -> Self {
        if self.layout.is_modern() {
            self.with_sidetable_rc(false)
        } else {
            self.with(self.layout.isa.deallocating, true)
        }
    }

    #[inline]
    pub(crate) const fn with_class(self, class: usize, has_destructor: bool) -> Self {
        self.with(self.layout.isa.class_mask, false)
            .with(class as u64, true)
            .with(self.layout.isa.has_cxx_dtor, has_destructor)
    }

    #[inline]
    pub(crate) const fn with_assoc(self, set: bool) -> Self {
        self.with(HAS_ASSOC, set)
    }

    #[inline]
    pub(crate) const fn with_weak_reference(self) -> Self {
        self.with(self.layout.isa.weakly_referenced, true)
    }

    #[inline]
    pub(crate) const fn with_sidetable_rc(self, set: bool) -> Self {
        self.with(self.layout.isa.has_sidetable_rc, set)
    }

    #[inline]
    pub(crate) const fn with_extra_rc(self, count: u64) -> Self {
        Self { word: self.word & (self.count_unit() - 1) | count << self.count_shift(), ..self }
    }

    #[inline]
    const fn has(self, flag: u64) -> bool {
        self.is_packed() && self.word & flag != 0
    }

    #[inline]
    const fn with(self, bits: u64, set: bool) -> Self {
        Self { word: if set { self.word | bits } else { self.word & !bits }, ..self }
    }

    #[inline]
    const fn count_shift(self) -> u32 {
        u64::BITS - self.layout.isa.extra_rc_bits
    }

    #[inline]
    const fn count_unit(self) -> u64 {
        1 << self.count_shift()
    }
}

impl fmt::Debug for Isa<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Isa({:#018x} on {})", self.word, self.layout.name)
    }
}
