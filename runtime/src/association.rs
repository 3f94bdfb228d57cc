//! Associated objects. Values are retained before the lock is taken and released after it is
//! dropped, because a copy or a dealloc may associate too.

use std::sync::atomic::Ordering::Relaxed;

use crate::{Association, Defect, Holding, Id, Kind, Mark, NIL, Platform, Policy, Runtime};

impl<P: Platform> Runtime<P> {
    /// `objc_setAssociatedObject`. A nil value removes the key, and a nil owner does nothing.
    #[inline]
    pub fn set_associated(&self, owner: Id, key: usize, value: Id, policy: Policy) {
        if owner == NIL {
            return;
        }
        let value = match policy.holding {
            Holding::Assign => value,
            Holding::Retain => self.retain(value),
            Holding::Copy => self.copy(value),
        };
        if value != NIL && self.is_object(owner) {
            self.flag_has_associations(owner);
        }
        let mut table = self.platform.lock(&self.associations);
        let old = match value {
            NIL => table.take(owner, key, &self.platform),
            _ => table.insert(owner, Association { key, value, policy }, &self.platform),
        };
        let _held = Some(table).filter(|_| self.planted(Defect::AssociationReleasedUnderLock));
        if let Some(old) = old {
            self.platform.mark(Mark::AssociationReplaced);
            let uses_new_policy = self.planted(Defect::AssociationReleasedByNewPolicy);
            self.release_value(if uses_new_policy { Association { policy, ..old } } else { old });
        }
    }

    /// `objc_getAssociatedObject`: the value or nil, autoreleased if it was set atomically.
    #[inline]
    pub fn get_associated(&self, owner: Id, key: usize) -> Id {
        match self.find_associated(owner, key, |policy| policy.atomic && policy.owns()) {
            (value, true) => self.autorelease(value),
            (value, false) => value,
        }
    }

    /// The associated value or nil, at +1 whatever its policy.
    pub fn get_associated_retained(&self, owner: Id, key: usize) -> Id {
        self.find_associated(owner, key, |_| true).0
    }

    /// Returns the value, and whether `retains` had it retained under the lock.
    #[inline]
    fn find_associated(&self, owner: Id, key: usize, retains: fn(Policy) -> bool) -> (Id, bool) {
        let table = self.platform.lock(&self.associations);
        let found = table.get(owner, key);
        let _held = Some(table).filter(|_| !self.planted(Defect::AssociationRetainedAfterUnlock));
        match found {
            Some(found) if retains(found.policy) => (self.retain(found.value), true),
            _ => (found.map_or(NIL, |found| found.value), false),
        }
    }

    /// `objc_removeAssociatedObjects`: detaches them together, and releases them in order of key.
    pub fn remove_associations(&self, owner: Id) {
        self.release_associations(owner);
    }

    /// Repeats until a deallocating owner has none left, and returns whether it had any.
    pub(crate) fn remove_all_associations(&self, owner: Id) -> bool {
        let had_any = self.release_associations(owner);
        if had_any && !self.planted(Defect::AssociationsRemovedOnce) {
            while self.release_associations(owner) {
                self.platform.mark(Mark::AssociatedWhileDying);
            }
        }
        had_any
    }

    #[inline(always)]
    fn release_associations(&self, owner: Id) -> bool {
        let owned = self.platform.lock(&self.associations).0.take(owner, &self.platform);
        let Some(owned) = owned else { return false };
        let mut associations = owned.iter();
        while let Some(&association) = associations.next() {
            let mut remaining = associations.clone();
            self.platform.finish_on_unwind(
                || self.release_value(association),
                move || remaining.by_ref().for_each(|&it| self.release_value(it)),
            );
        }
        true
    }

    #[inline]
    fn release_value(&self, association: Association) {
        if association.policy.owns() {
            self.release(association.value);
        }
    }

    /// An instance with a raw isa has no flag, and is assumed to have associations.
    #[inline]
    fn flag_has_associations(&self, owner: Id) {
        let updated = self.update_isa(owner, None, Relaxed, |isa| {
            (isa.is_packed() && !isa.has_assoc()).then(|| isa.with_assoc(true))
        });
        if updated.is_err_and(|isa| self.kind(isa) == Kind::HeapBlock) {
            self.flag_block_has_associations(owner);
        }
    }
}
