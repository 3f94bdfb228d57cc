//! Retain, release and retainCount.
//!
//! A packed isa counts inline by compare-and-swap. When that overflows, half the range spills to
//! the side table, and when it runs out, half is borrowed back. Both happen under the stripe
//! lock, so whoever holds it sees the two parts agree. An isa can turn raw at any moment that the
//! lock is not held, so every attempt tests it again.
//!
//! Increments are `Relaxed`: the caller already owns a reference, or holds the lock that a
//! teardown must take. Decrements are `Release`, and pair with [`Runtime::acquire_releases`].

use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::Ordering::{Relaxed, Release};

use crate::runtime::Stripe;
use crate::side_table::SideTable;
use crate::{CountRequest, Defect, Id, Isa, Kind, Mark, Platform, Runtime, Warning};

/// What a retain does about an object that is deallocating.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfDeallocating {
    /// Counts it, where the scheme has a count left to add to.
    Count,
    /// Fails, as a weak load must.
    Fail,
}

/// The result of a release.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Released {
    Counted,
    Last,
    /// The object was deallocating, with no retain left to match.
    Unmatched,
}

impl Released {
    #[inline]
    fn between(old: Isa<'_>, new: Isa<'_>) -> Self {
        if new.is_deallocating() && !old.is_deallocating() { Self::Last } else { Self::Counted }
    }
}

impl<P: Platform> Runtime<P> {
    /// `objc_retain`: adds one to the count, and returns its argument.
    #[inline]
    pub fn retain(&self, value: Id) -> Id {
        if self.is_object(value) {
            self.retain_object(value, None);
        }
        value
    }

    #[inline]
    pub(crate) fn retain_object(&self, object: Id, seen: Option<Isa<'_>>) {
        if self.planted(Defect::RetainWithoutCas) && self.retain_without_cas(object) {
            return;
        }
        match self.update_isa(object, seen, Relaxed, Isa::retained) {
            Ok((old, _)) => self.mark_if(old.is_deallocating(), Mark::RetainWhileDeallocating),
            Err(isa) => self.retain_slow(object, isa.word()),
        }
    }

    #[cold]
    #[inline(never)]
    fn retain_slow(&self, object: Id, isa: u64) {
        let isa = Isa::new(isa, self.layout());
        match self.kind(isa) {
            Kind::Isa if !isa.is_full() => self.platform.mark(Mark::RetainWhileDeallocating),
            Kind::Isa => _ = self.retain_locked(object, None, IfDeallocating::Count),
            Kind::Table => {
                _ = self.retain_raw(&mut self.lock_stripe_of(object), object, IfDeallocating::Count)
            }
            Kind::Header => _ = self.retain_in_header(object, IfDeallocating::Count),
            Kind::HeapBlock => _ = self.retain_heap_block(object),
            Kind::Constant | Kind::GlobalBlock | Kind::StackBlock => {}
        }
    }

    /// Retains an object unless it is deallocating. `stripe` keeps it from being freed.
    #[inline(always)]
    pub(crate) fn try_retain<'a>(&'a self, object: Id, stripe: Stripe<'a, P>) -> bool {
        let retain_if_live = |isa: Isa<'a>| isa.retained().filter(|_| !isa.is_deallocating());
        match self.update_isa(object, None, Relaxed, retain_if_live) {
            Ok(_) => true,
            Err(isa) => self.try_retain_slow(object, isa.word(), stripe),
        }
    }

    #[cold]
    #[inline(never)]
    fn try_retain_slow<'a>(&'a self, object: Id, isa: u64, mut stripe: Stripe<'a, P>) -> bool {
        let isa = Isa::new(isa, self.layout());
        match self.kind(isa) {
            Kind::Isa if isa.is_deallocating() => false,
            Kind::Isa => self.retain_locked(object, Some((stripe, isa)), IfDeallocating::Fail),
            Kind::Table => self.retain_raw(&mut stripe, object, IfDeallocating::Fail),
            Kind::Header => self.retain_in_header(object, IfDeallocating::Fail),
            Kind::HeapBlock => self.retain_heap_block(object),
            Kind::Constant | Kind::GlobalBlock | Kind::StackBlock => true,
        }
    }

    /// Retains an object whose inline count was full. A caller that has the lock passes it on,
    /// with the isa that it saw.
    fn retain_locked<'a>(
        &'a self,
        object: Id,
        held: Option<(Stripe<'a, P>, Isa<'a>)>,
        mode: IfDeallocating,
    ) -> bool {
        if let Some(result) = self.platform.forward_count_request(object, CountRequest::TryRetain) {
            return result != 0;
        }
        let (stripe, seen) = held.unzip();
        let mut stripe = stripe.unwrap_or_else(|| self.lock_stripe_of(object));
        let updated = self.update_isa(object, seen, Relaxed, |isa| {
            let retained = if isa.is_full() { Some(isa.spilled()) } else { isa.retained() };
            retained.filter(|_| mode == IfDeallocating::Count || !isa.is_deallocating())
        });
        match updated {
            Ok((old, _)) if old.is_full() => {
                self.platform.mark(Mark::Spill);
                self.mark_if(mode == IfDeallocating::Fail, Mark::SpillInWeakLoad);
                let half = self.layout().half() - u64::from(self.planted(Defect::SpillDropsOne));
                stripe = self.relock_if(Defect::SpillUnlocksEarly, stripe, object);
                stripe.edit(object, &self.platform, |record| record.count += half);
            }
            Ok(_) => self.platform.mark(Mark::SpillAvoided),
            Err(isa) if isa.is_packed() => {
                let borrowed_lock = mode == IfDeallocating::Fail && self.layout().is_modern();
                if self.planted(Defect::TryRetainUnlocksTwice) && borrowed_lock {
                    drop(stripe);
                    self.unlock_again(object);
                }
                return false;
            }
            Err(_) => {
                self.platform.mark(Mark::RawUnderfoot);
                return self.retain_raw(&mut stripe, object, mode);
            }
        }
        true
    }

    /// `objc_release`: takes one from the count, and deallocates the object if that was the last.
    #[inline]
    pub fn release(&self, value: Id) {
        if !self.is_object(value) {
            return;
        }
        let order = self.order(Release, Defect::ReleaseRelaxed);
        match self.update_isa(value, None, order, Isa::released) {
            Ok((old, new)) if Released::between(old, new) == Released::Last => {
                self.deallocate(value, new);
            }
            Ok(_) => {}
            Err(isa) => self.release_slow(value, isa.word()),
        }
    }

    /// Does from 1 to `limit` releases, and returns how many. Those that leave some of the inline
    /// count are one step.
    pub(crate) fn release_batch(&self, object: Id, limit: usize) -> usize {
        let order = self.order(Release, Defect::ReleaseRelaxed);
        let updated = self.update_isa(object, None, order, |isa| {
            let left = isa.extra_rc().saturating_sub(limit as u64).max(1);
            (left < isa.extra_rc()).then(|| isa.with_extra_rc(left))
        });
        if let Ok((old, new)) = updated {
            return (old.extra_rc() - new.extra_rc()) as usize;
        }
        self.release(object);
        1
    }

    #[cold]
    #[inline(never)]
    fn release_slow(&self, object: Id, isa: u64) {
        if self.planted(Defect::LastReleaseUnlocksTwice) && self.last_release_after_unlock(object) {
            return;
        }
        let isa = Isa::new(isa, self.layout());
        let released = match self.kind(isa) {
            Kind::Isa if isa.has_sidetable_rc() => self.release_locked(object),
            Kind::Isa => Released::Unmatched,
            Kind::Table => self.release_raw(&mut self.lock_stripe_of(object), object),
            Kind::Header => self.release_in_header(object),
            Kind::HeapBlock => return self.release_block(object),
            Kind::Constant | Kind::GlobalBlock | Kind::StackBlock => return,
        };
        match released {
            Released::Counted => {}
            Released::Last => {
                // A count outside the isa does not order this load after another owner's class
                // change. Only the fence does.
                let is_early = self.planted(Defect::IsaReadBeforeAcquire);
                let early_isa = is_early.then(|| self.isa(object));
                self.acquire_releases();
                self.send_dealloc(object, early_isa.unwrap_or_else(|| self.isa(object)).word());
            }
            Released::Unmatched if isa.is_packed() && self.layout().is_modern() => {}
            Released::Unmatched => self.platform.warn(Warning::OverRelease(object)),
        }
    }

    /// Releases an object whose inline count was empty, borrowing if it still is.
    fn release_locked(&self, object: Id) -> Released {
        if self.platform.forward_count_request(object, CountRequest::Release).is_some() {
            return Released::Counted;
        }
        let mut stripe = self.lock_stripe_of(object);
        let order = self.order(Release, Defect::BorrowRelaxed);
        self.platform.retry(None, |seen| {
            let Some(word) = seen else { return Continue(Some(self.isa(object).word())) };
            let old = Isa::new(word, self.layout());
            if !old.is_packed() {
                self.platform.mark(Mark::RawUnderfoot);
                return Break(self.release_raw(&mut stripe, object));
            }
            let side = stripe.count(object);
            let taken = if old.extra_rc() == 0 { side.min(self.layout().half()) } else { 0 };
            let borrows = taken > 0;
            let new = match old.released() {
                _ if borrows => old.borrowed(taken, side - taken),
                Some(new) => new,
                None if old.is_deallocating() => return Break(Released::Unmatched),
                None => old.deallocating(),
            };
            // The record shrinks first: once the isa is swapped, others may free the object.
            if borrows {
                stripe.edit(object, &self.platform, |record| record.count -= taken);
            }
            let swap = self.platform.compare_exchange_weak(object, old.word(), new.word(), order);
            if let Err(now) = swap {
                self.mark_if(borrows, Mark::FailedBorrow);
                if borrows && !self.planted(Defect::FailedBorrowKeepsHalf) {
                    stripe.edit(object, &self.platform, |record| record.count += taken);
                }
                return Continue(Some(now));
            }
            if self.planted(Defect::BorrowWritesStaleIsa) && borrows && taken == side {
                self.platform.store(object, new.with_sidetable_rc(false).word(), Release);
            }
            let released = Released::between(old, new);
            self.mark_if(borrows, Mark::Borrow);
            self.mark_if(released == Released::Last, Mark::LastReleaseUnderLock);
            Break(released)
        })
    }

    /// `retainCount`: 0 for nil, 1 for any block, and `u64::MAX` for an immortal value.
    pub fn retain_count(&self, value: Id) -> u64 {
        if !self.is_object(value) {
            return if value == 0 { 0 } else { u64::MAX };
        }
        let isa = self.isa(value);
        match self.kind(isa) {
            Kind::Isa if !isa.has_sidetable_rc() => isa.count(0),
            Kind::Isa => {
                if let Some(count) = self.platform.forward_count_request(value, CountRequest::Read)
                {
                    return count;
                }
                let stripe = self.lock_stripe_of(value);
                let stale = self.planted(Defect::CountReadBeforeLock);
                if stale { isa } else { self.isa(value) }.count(stripe.count(value))
            }
            Kind::Table => isa.count(self.side_count(value)),
            Kind::Header => self.count_in_header(value),
            Kind::Constant => u64::MAX,
            Kind::GlobalBlock | Kind::StackBlock | Kind::HeapBlock => 1,
        }
    }

    /// What the side table holds of an object's count. For a raw isa that is the count less one.
    pub fn side_count(&self, object: Id) -> u64 {
        self.lock_stripe_of(object).count(object)
    }

    fn retain_raw(&self, table: &mut SideTable, object: Id, mode: IfDeallocating) -> bool {
        table.edit(object, &self.platform, |record| {
            let counts = mode == IfDeallocating::Count || !record.deallocating;
            record.count += u64::from(counts);
            counts
        })
    }

    fn release_raw(&self, table: &mut SideTable, object: Id) -> Released {
        table.edit(object, &self.platform, |record| {
            if record.count > 0 {
                record.count -= 1;
                Released::Counted
            } else if std::mem::replace(&mut record.deallocating, true) {
                Released::Unmatched
            } else {
                Released::Last
            }
        })
    }
}
