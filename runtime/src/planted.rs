//! The planted defects that take more than a line. A native build holds none of this.

use std::sync::atomic::Ordering::{Relaxed, Release};

use crate::runtime::Stripe;
use crate::{Defect, Id, LockName, Platform, Runtime};

impl<P: Platform> Runtime<P> {
    /// Unlocks and relocks `object`'s stripe, if `defect` is planted.
    #[inline(always)]
    pub(crate) fn relock_if<'a>(
        &'a self,
        defect: Defect,
        stripe: Stripe<'a, P>,
        object: Id,
    ) -> Stripe<'a, P> {
        if !self.planted(defect) {
            return stripe;
        }
        drop(stripe);
        self.lock_stripe_of(object)
    }

    pub(crate) fn unlock_again(&self, object: Id) {
        self.platform.unlock_unheld(LockName::SideTable(self.layout().stripe_of(object) as u8));
    }

    pub(crate) fn retain_without_cas(&self, object: Id) -> bool {
        let retained = self.isa(object).retained();
        retained.inspect(|isa| self.platform.store(object, isa.word(), Relaxed)).is_some()
    }

    /// Finds no side count, unlocks, and only then marks the object. A retry assumes that it
    /// still has the lock.
    pub(crate) fn last_release_after_unlock(&self, object: Id) -> bool {
        let stripe = self.lock_stripe_of(object);
        let isa = self.isa(object);
        let is_last = isa.is_packed() && isa.count(stripe.count(object)) == 1;
        if self.layout().is_modern() || !is_last || isa.is_deallocating() {
            return false;
        }
        drop(stripe);
        let new = isa.deallocating();
        match self.platform.compare_exchange_weak(object, isa.word(), new.word(), Release) {
            Ok(_) => self.deallocate(object, new),
            Err(_) => self.unlock_again(object),
        }
        true
    }
}
