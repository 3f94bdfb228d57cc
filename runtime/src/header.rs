//! Counts kept in the word before an object, as GNUstep does.
//!
//! The word holds two flags, and above them the count less one. Orderings are as in `count`.

use std::sync::atomic::Ordering::{Relaxed, Release};

use crate::count::{IfDeallocating, Released};
use crate::{Defect, Id, Platform, Runtime, WORD};

const WEAKLY_REFERENCED: u64 = 1;
const DEALLOCATING: u64 = 2;
const ONE: u64 = 4;

const fn count(header: u64) -> u64 {
    header / ONE + 1
}

impl<P: Platform> Runtime<P> {
    pub(crate) fn retain_in_header(&self, object: Id, mode: IfDeallocating) -> bool {
        let fails = |header| mode == IfDeallocating::Fail && header & DEALLOCATING != 0;
        let limit = self.layout().header_count_limit;
        let fits = |header| count(header) < limit || self.planted(Defect::HeaderCountOverflows);
        let retained = |header| (!fails(header) && fits(header)).then_some(header + ONE);
        match self.update(object - WORD, None, Relaxed, retained) {
            Ok(_) => true,
            Err(header) if fails(header) => false,
            Err(_) => self.platform.raise(object),
        }
    }

    pub(crate) fn release_in_header(&self, object: Id) -> Released {
        let released = |header: u64| {
            let last = (header & DEALLOCATING == 0).then_some(header | DEALLOCATING);
            header.checked_sub(ONE).or(last)
        };
        let order = self.order(Release, Defect::HeaderReleaseRelaxed);
        match self.update(object - WORD, None, order, released) {
            Ok((old, _)) if old < ONE => Released::Last,
            Ok(_) => Released::Counted,
            Err(_) => Released::Unmatched,
        }
    }

    pub(crate) fn count_in_header(&self, object: Id) -> u64 {
        count(self.platform.load(object - WORD, Relaxed))
    }

    /// Flags the object as weakly referenced, unless it is deallocating.
    pub(crate) fn flag_weak_in_header(&self, object: Id) -> bool {
        self.flag_unless(object - WORD, WEAKLY_REFERENCED, DEALLOCATING)
    }

    pub(crate) fn weakly_referenced_in_header(&self, object: Id) -> bool {
        self.platform.load(object - WORD, Relaxed) & WEAKLY_REFERENCED != 0
    }

    /// Sets `flag` in a word, and returns true, unless a bit of `mask` is set there.
    pub(crate) fn flag_unless(&self, address: usize, flag: u64, mask: u64) -> bool {
        let flagged = |word| (word & (flag | mask) == 0).then_some(word | flag);
        self.update(address, None, Relaxed, flagged).map_or_else(|word| word & mask == 0, |_| true)
    }
}
