//! Strong stores and property accessors, in the order of steps that decides how they race.

use crate::{Class, Defect, Id, Kind, Platform, Runtime, STORE_SENTINEL};

/// The attributes of a property that owns its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setter {
    /// The slot is swapped under a lock, which the getter takes too.
    pub atomic: bool,
    /// The value is copied, not retained.
    pub copy: bool,
}

impl<P: Platform> Runtime<P> {
    /// `objc_storeStrong`. Two at once can both release the same old value.
    #[inline]
    pub fn store_strong(&self, slot: usize, value: Id) {
        let old = self.platform.read_slot(slot);
        if old == value {
            return;
        }
        if self.platform.writes_store_sentinel() {
            self.platform.write_slot(slot, STORE_SENTINEL);
        }
        if self.planted(Defect::StoreStrongReleasesFirst) {
            self.release(old);
            return self.platform.write_slot(slot, self.retain(value));
        }
        self.platform.write_slot(slot, self.retain(value));
        self.release(old);
    }

    /// `objc_setProperty`.
    #[inline]
    pub fn set_property(&self, slot: usize, value: Id, Setter { atomic, copy }: Setter) {
        let is_unchanged = || match atomic {
            true => self.platform.slot_holds(slot, value),
            false => self.platform.read_slot(slot) == value,
        };
        if (!copy || self.planted(Defect::CopySetterSkipsEqual)) && is_unchanged() {
            return;
        }
        let new = if copy { self.copy_with_zone(value) } else { self.retain(value) };
        let locks = atomic && !self.planted(Defect::SetterSkipsLock);
        let guard = locks.then(|| self.lock_property(slot));
        let old = self.platform.read_slot(slot);
        self.platform.write_slot(slot, new);
        // The old value's dealloc may use this property, or another on the same stripe.
        let _held = guard.filter(|_| self.planted(Defect::SetterReleasesUnderLock));
        self.release(old);
    }

    /// Atomic `objc_getProperty`: returns the value through the handshake at `site`.
    #[inline]
    pub fn get_property(&self, slot: usize, site: usize) -> Id {
        self.autorelease_return(self.get_property_retained(slot), site)
    }

    /// The value of an atomic property, at +1.
    #[inline]
    pub fn get_property_retained(&self, slot: usize) -> Id {
        let guard = self.lock_property(slot);
        let value = self.platform.read_slot(slot);
        let _held = Some(guard).filter(|_| !self.planted(Defect::GetterRetainsAfterUnlock));
        self.retain(value)
    }

    /// Sends `copy`, and returns the result at +1. nil and tagged values are their own copies.
    pub fn copy(&self, value: Id) -> Id {
        self.send_copy(value, |class| [class.copy, class.copy_with_zone])
    }

    /// The same for `copyWithZone:`.
    pub fn copy_with_zone(&self, value: Id) -> Id {
        self.send_copy(value, |class| [class.copy_with_zone, class.copy])
    }

    /// Calls the first of `get_methods` that the value's class has.
    #[inline(always)]
    fn send_copy(&self, value: Id, get_methods: fn(&Class) -> [usize; 2]) -> Id {
        if !self.is_object(value) {
            return value;
        }
        let isa = self.isa(value);
        let class = self.class(isa);
        let is_block = matches!(class.kind, Kind::GlobalBlock | Kind::StackBlock | Kind::HeapBlock);
        match get_methods(class).into_iter().find(|&method| method != 0) {
            Some(method) if !is_block => self.platform.call(method, value, 0),
            _ => self.copy_or_retain(value, isa),
        }
    }

    #[inline]
    fn lock_property(&self, slot: usize) -> P::Guard<'_, ()> {
        self.platform.lock(&self.property_locks[self.layout().stripe_of(slot)])
    }
}
