//! Types that several frameworks pass.

use archeck_llvm::{Abi, Words};

/// `NSNotFound`.
pub const NOT_FOUND: u64 = i64::MAX as u64;

/// `NSRange`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Range {
    pub location: u64,
    pub length: u64,
}

impl Range {
    /// Its indexes, if they are all below `count`.
    pub fn find_indexes(self, count: usize) -> Option<std::ops::Range<usize>> {
        let end = self.location.checked_add(self.length).filter(|&end| end <= count as u64)?;
        Some(self.location as usize..end as usize)
    }
}

impl Abi for Range {
    const ENCODING: &'static str = "{_NSRange=QQ}";

    fn take_words(words: &mut &[u64]) -> Self {
        let (location, length) = Abi::take_words(words);
        Self { location, length }
    }

    fn push_words(self, words: &mut Words) {
        (self.location, self.length).push_words(words);
    }
}
