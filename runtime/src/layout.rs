//! The five machines that the runtime can imitate, as data.

use crate::{Id, TagLayout};

/// What the inline count means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scheme {
    /// objc4-781: the count is 1 + inline + side, and a flag says "deallocating".
    Classic,
    /// objc4-818 and later: the count is inline + side, and 0 says "deallocating".
    Modern,
}

/// Where the fields of a packed isa lie. A flag is its mask, or 0 if the layout lacks it.
///
/// Bit 0 (`nonpointer`) and bit 1 (`has_assoc`) are the same everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IsaBits {
    /// The bits of the class's address, in place.
    pub class_mask: u64,
    /// The bits that tell a packed isa from garbage, `nonpointer` included.
    pub magic_mask: u64,
    /// What those bits hold.
    pub magic_value: u64,
    /// The class or a superclass has a `.cxx_destruct`.
    pub has_cxx_dtor: u64,
    /// A weak slot has pointed to the object.
    pub weakly_referenced: u64,
    /// The last release has happened (classic scheme only).
    pub deallocating: u64,
    /// Part of the count may be in the side table.
    pub has_sidetable_rc: u64,
    /// The width of the inline count, which fills the top of the word. At least 2.
    pub extra_rc_bits: u32,
}

/// When a weak table, its entries and the other tables change size. All are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WeakSizes {
    /// The buckets that a table starts with.
    pub first_buckets: usize,
    /// A table with fewer buckets than this never shrinks.
    pub shrink_from: usize,
    /// A table shrinks by this factor, once that would leave it at most half full.
    pub shrink_by: usize,
    /// How many slots an entry holds before it becomes a hash set. At most 4.
    pub inline_slots: usize,
}

/// Bit positions, table sizes and a counting scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// The name that scenarios and the command line use.
    pub name: &'static str,
    /// What the inline count means.
    pub scheme: Scheme,
    /// The fields of a packed isa.
    pub isa: IsaBits,
    /// The fields of a tagged pointer.
    pub tags: TagLayout,
    /// How many side tables there are, and how many property locks. A power of two.
    pub stripes: usize,
    /// How many entries fit a pool page.
    pub pool_page_entries: usize,
    /// The sizes of weak tables.
    pub weak: WeakSizes,
    /// The count at which an object that counts in a header word refuses a retain.
    pub header_count_limit: u64,
}

impl Layout {
    /// iPhones up to objc4-781.
    pub const ARM64: Self = Self {
        name: "arm64",
        scheme: Scheme::Classic,
        isa: IsaBits {
            class_mask: 0x0000_000f_ffff_fff8,
            magic_mask: 0x0000_03f0_0000_0001,
            magic_value: 0x0000_01a0_0000_0001,
            has_cxx_dtor: 1 << 2,
            weakly_referenced: 1 << 42,
            deallocating: 1 << 43,
            has_sidetable_rc: 1 << 44,
            extra_rc_bits: 19,
        },
        tags: TagLayout::Msb,
        stripes: 8,
        pool_page_entries: 505,
        weak: WeakSizes { first_buckets: 64, shrink_from: 1024, shrink_by: 8, inline_slots: 4 },
        header_count_limit: (1 << 24) - 1,
    };

    /// Intel Macs up to objc4-781.
    pub const X86_64: Self = Self {
        name: "x86_64",
        isa: IsaBits {
            class_mask: 0x0000_7fff_ffff_fff8,
            magic_mask: 0x001f_8000_0000_0001,
            magic_value: 0x001d_8000_0000_0001,
            has_cxx_dtor: 1 << 2,
            weakly_referenced: 1 << 53,
            deallocating: 1 << 54,
            has_sidetable_rc: 1 << 55,
            extra_rc_bits: 8,
        },
        tags: TagLayout::Lsb,
        stripes: 64,
        ..Self::ARM64
    };

    /// Apple silicon Macs, from objc4-818.
    pub const ARM64E: Self = Self {
        name: "arm64e",
        scheme: Scheme::Modern,
        isa: IsaBits {
            class_mask: 0x007f_ffff_ffff_fff8,
            magic_mask: 1,
            magic_value: 1,
            has_cxx_dtor: 0,
            weakly_referenced: 1 << 2,
            deallocating: 0,
            has_sidetable_rc: 1 << 55,
            extra_rc_bits: 8,
        },
        tags: TagLayout::Split,
        ..Self::X86_64
    };

    /// The classic scheme, shrunk until a few operations reach every rare path.
    pub const TINY: Self = Self {
        name: "tiny",
        isa: IsaBits { extra_rc_bits: 2, ..Self::X86_64.isa },
        stripes: 2,
        pool_page_entries: 4,
        weak: WeakSizes { first_buckets: 2, shrink_from: 4, shrink_by: 2, inline_slots: 2 },
        header_count_limit: 255,
        ..Self::X86_64
    };

    /// The modern scheme, shrunk likewise.
    pub const TINY_MODERN: Self = Self {
        name: "tiny-modern",
        scheme: Scheme::Modern,
        isa: IsaBits { extra_rc_bits: 2, ..Self::ARM64E.isa },
        tags: TagLayout::Split,
        ..Self::TINY
    };

    /// Every layout.
    pub const ALL: [&'static Self; 5] =
        [&Self::ARM64, &Self::X86_64, &Self::ARM64E, &Self::TINY, &Self::TINY_MODERN];

    /// The layout with this name.
    pub fn by_name(name: &str) -> Option<&'static Self> {
        Self::ALL.into_iter().find(|layout| layout.name == name)
    }

    /// Half the range of the inline count: what a spill moves out and a borrow moves back.
    #[inline]
    pub const fn half(&self) -> u64 {
        1 << (self.isa.extra_rc_bits - 1)
    }

    /// Whether this is the scheme of objc4-818 and later.
    #[inline]
    pub const fn is_modern(&self) -> bool {
        matches!(self.scheme, Scheme::Modern)
    }

    /// Whether `value` points to memory, being neither nil nor tagged.
    #[inline]
    pub const fn is_object(&self, value: Id) -> bool {
        value != 0 && !self.tags.is_tagged(value as u64)
    }

    /// The stripe that guards `address`.
    #[inline]
    pub const fn stripe_of(&self, address: usize) -> usize {
        ((address >> 4) ^ (address >> 9)) & (self.stripes - 1)
    }
}
