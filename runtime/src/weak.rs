//! Zeroing weak references.
//!
//! A slot that holds an object changes only under that object's stripe lock, and teardown zeroes
//! it under the same lock before the free. So whoever holds the lock and still finds the object in
//! the slot may read its header. A slot that holds nil or a tagged value has no lock, and changes
//! by compare-and-swap. Two stripes are locked in the order of their indexes.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::runtime::Stripe;
use crate::side_table::SideTable;
use crate::{Defect, Id, Isa, Kind, Mark, NIL, Platform, Runtime, Trap, Warning};

/// Which of the four weak stores is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WeakStore {
    /// The slot is uninitialized and not yet shared, as for `objc_initWeak`.
    pub fresh: bool,
    /// A deallocating object stores nil, where it would otherwise be fatal.
    pub or_nil: bool,
}

/// What a weak store must do for an object.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WeakAction {
    Register,
    /// It is not counted, so there is nothing to zero.
    Unregistered,
    Deallocating,
}

impl<P: Platform> Runtime<P> {
    /// `objc_storeWeak`, `objc_initWeak` and their `OrNil` forms. Returns what it stored.
    #[inline]
    pub fn store_weak(&self, slot: usize, value: Id, mode: WeakStore) -> Id {
        if mode.fresh {
            return self.init_weak(slot, value, mode.or_nil);
        }
        self.platform.retry(
            (),
            #[inline(always)]
            |()| {
                let old = self.read_before_change(slot);
                let step = if self.is_object(old) {
                    self.replace_object(slot, old, value, mode.or_nil)
                } else {
                    self.replace_bits(slot, old, value, mode.or_nil)
                };
                self.mark_if(step.is_continue(), Mark::WeakStoreRestart);
                step
            },
        )
    }

    #[inline(always)]
    fn init_weak(&self, slot: usize, value: Id, or_nil: bool) -> Id {
        let mut stripe = self.is_object(value).then(|| self.lock_stripe_of(value));
        let (stored, table) = self.check_store(value, stripe.as_deref_mut(), or_nil);
        self.write(slot, stored);
        self.register(stored, slot, table);
        stored
    }

    #[inline(always)]
    fn replace_bits(&self, slot: usize, old: Id, value: Id, or_nil: bool) -> ControlFlow<Id> {
        let mut stripe = self.is_object(value).then(|| self.lock_stripe_of(value));
        let (stored, table) = self.check_store(value, stripe.as_deref_mut(), or_nil);
        let (old, new) = (old as u64, stored as u64);
        // `Acquire` as in `read_before_change`: the slot may have been filled and zeroed since.
        let order = self.order(Acquire, Defect::WeakFillRelaxed);
        if self.planted(Defect::WeakStoreWithoutCas) {
            self.platform.store(slot, new, Relaxed);
        } else if old != new && self.platform.compare_exchange_weak(slot, old, new, order).is_err()
        {
            return Continue(());
        }
        self.register(stored, slot, table);
        Break(stored)
    }

    #[inline(always)]
    fn replace_object(&self, slot: usize, old: Id, value: Id, or_nil: bool) -> ControlFlow<Id> {
        let (mut old_stripe, mut new_stripe) = self.lock_stripes_of(old, value);
        if !self.planted(Defect::WeakStoreSkipsRecheck) && !self.still_holds(slot, old) {
            return Continue(());
        }
        if !self.planted(Defect::WeakStoreKeepsRegistration) {
            old_stripe.weak.unregister(old, slot, &self.platform);
        }
        let table = new_stripe.as_deref_mut().unwrap_or(&mut old_stripe);
        let (stored, table) =
            self.check_store(value, self.is_object(value).then_some(table), or_nil);
        self.register(stored, slot, table);
        self.platform.store(slot, stored as u64, Relaxed);
        Break(stored)
    }

    /// Locks the stripe of `old`, and that of `new` if it is an object on another.
    #[inline(always)]
    fn lock_stripes_of(&self, old: Id, new: Id) -> (Stripe<'_, P>, Option<Stripe<'_, P>>) {
        let (old_index, new_index) = (self.layout().stripe_of(old), self.layout().stripe_of(new));
        if !self.is_object(new) || old_index == new_index {
            self.mark_if(self.is_object(new) && old != new, Mark::StripeCollision);
            (self.lock_stripe(old_index), None)
        } else if old_index < new_index || self.planted(Defect::StripesLockedOldFirst) {
            (self.lock_stripe(old_index), Some(self.lock_stripe(new_index)))
        } else {
            let new_stripe = self.lock_stripe(new_index);
            (self.lock_stripe(old_index), Some(new_stripe))
        }
    }

    /// Decides what to store for `value`, and in which table to register it. An object comes with
    /// its locked table.
    #[inline(always)]
    fn check_store<'t>(
        &self,
        value: Id,
        table: Option<&'t mut SideTable>,
        or_nil: bool,
    ) -> (Id, Option<&'t mut SideTable>) {
        let Some(table) = table else { return (value, None) };
        match self.flag_weakly_referenced(value, table) {
            WeakAction::Register => (value, Some(table)),
            WeakAction::Unregistered => (value, None),
            _ if self.planted(Defect::WeakStoreAcceptsDeallocating) => (value, Some(table)),
            WeakAction::Deallocating if or_nil => (NIL, None),
            WeakAction::Deallocating => self.platform.fatal(Trap::WeakToDeallocating(value)),
        }
    }

    /// Tests and flags in one step, so no last release can run in between and take the fast path.
    #[inline(always)]
    fn flag_weakly_referenced(&self, object: Id, table: &mut SideTable) -> WeakAction {
        let needs_flag =
            |isa: Isa<'_>| isa.is_packed() && !isa.weakly_referenced() && !isa.is_deallocating();
        let (Ok((isa, _)) | Err(isa)) = self.update_isa(object, None, Relaxed, |isa| {
            needs_flag(isa).then(|| isa.with_weak_reference())
        });
        // Rebuilt, so that the compiler sees that the layout is a constant.
        let isa = Isa::new(isa.word(), self.layout());
        let is_live = match self.kind(isa) {
            Kind::Isa => !isa.is_deallocating(),
            Kind::Table => table.edit(object, &self.platform, |record| {
                record.weakly_referenced |= !record.deallocating;
                !record.deallocating
            }),
            Kind::Header => self.flag_weak_in_header(object),
            Kind::HeapBlock => self.flag_weak_in_block(object),
            Kind::Constant | Kind::GlobalBlock | Kind::StackBlock => {
                return WeakAction::Unregistered;
            }
        };
        if is_live { WeakAction::Register } else { WeakAction::Deallocating }
    }

    #[inline(always)]
    fn register(&self, object: Id, slot: usize, table: Option<&mut SideTable>) {
        if let Some(table) = table {
            table.weak.register(object, slot, &self.platform);
        }
    }

    /// `objc_loadWeakRetained`: nil, or the slot's value at +1.
    #[inline]
    pub fn load_weak_retained(&self, slot: usize) -> Id {
        self.platform.retry(
            (),
            #[inline(always)]
            |()| {
                let value = self.platform.load(slot, Relaxed) as Id;
                if !self.is_object(value) {
                    return Break(value);
                }
                let stripe = self.lock_stripe_of(value);
                if !self.planted(Defect::WeakLoadSkipsRecheck) && !self.still_holds(slot, value) {
                    self.platform.mark(Mark::WeakLoadRestart);
                    return Continue(());
                }
                let stripe = self.relock_if(Defect::WeakLoadUnlocksEarly, stripe, value);
                if self.try_retain(value, stripe) {
                    return Break(value);
                }
                self.platform.mark(Mark::WeakLoadLosesToDealloc);
                Break(if self.planted(Defect::WeakLoadRevives) { self.retain(value) } else { NIL })
            },
        )
    }

    /// `objc_loadWeak`: nil, or the slot's value autoreleased.
    pub fn load_weak(&self, slot: usize) -> Id {
        self.autorelease(self.load_weak_retained(slot))
    }

    /// `objc_destroyWeak`: unregisters the slot, and leaves its bits as they are.
    #[inline]
    pub fn destroy_weak(&self, slot: usize) {
        self.vacate_slot(slot, false, |old, table| self.unregister(old, slot, table));
    }

    /// `objc_copyWeak`, into a fresh slot. Its release may be the object's last.
    pub fn copy_weak(&self, to: usize, from: usize) {
        let value = self.load_weak_retained(from);
        self.init_weak(to, value, true);
        self.release(value);
    }

    /// `objc_moveWeak`, into a fresh slot. Leaves nil in `from`.
    pub fn move_weak(&self, to: usize, from: usize) {
        if !self.layout().is_modern() {
            self.copy_weak(to, from);
            return self.vacate_slot(from, true, |old, table| self.unregister(old, from, table));
        }
        self.vacate_slot(from, true, |value, table| {
            if let Some(table) = table.filter(|_| !self.planted(Defect::WeakMoveKeepsRegistration))
            {
                table.weak.transfer(value, from, to, &self.platform);
            }
            self.write(to, value);
        });
    }

    #[inline(always)]
    fn unregister(&self, object: Id, slot: usize, table: Option<&mut SideTable>) {
        if let Some(table) = table {
            table.weak.unregister(object, slot, &self.platform);
        }
    }

    /// Runs `action` on the slot's value, and on its locked table if it is an object. If the slot
    /// is to be `emptied`, that is part of the same step, so no store or load can split them.
    #[inline(always)]
    fn vacate_slot(&self, slot: usize, emptied: bool, action: impl Fn(Id, Option<&mut SideTable>)) {
        self.platform.retry(
            (),
            #[inline(always)]
            |()| {
                let value = self.read_before_change(slot);
                let mut stripe = self.is_object(value).then(|| self.lock_stripe_of(value));
                let is_current = match stripe {
                    Some(_) => self.still_holds(slot, value),
                    // A tagged value publishes nothing, so this needs no partner.
                    None if emptied && value != NIL => {
                        self.platform.compare_exchange_weak(slot, value as u64, 0, Relaxed).is_ok()
                    }
                    None => true,
                };
                if !is_current {
                    self.platform.mark(Mark::WeakStoreRestart);
                    return Continue(());
                }
                action(value, stripe.as_deref_mut());
                if emptied && stripe.is_some() {
                    if self.planted(Defect::WeakMoveClearsAfterUnlock) {
                        drop(stripe);
                    }
                    self.platform.store(slot, NIL as u64, Relaxed);
                }
                Break(())
            },
        );
    }

    /// Pairs with the `Release` of zeroing. A slot found nil is left with no lock taken, and its
    /// owner may then free it.
    #[inline]
    fn read_before_change(&self, slot: usize) -> Id {
        self.platform.load(slot, self.order(Acquire, Defect::WeakReadRelaxed)) as Id
    }

    #[inline]
    fn still_holds(&self, slot: usize, object: Id) -> bool {
        self.platform.load(slot, Relaxed) == object as u64
    }

    #[inline]
    pub(crate) fn zero_weak_slots(&self, object: Id, table: &mut SideTable) {
        table.weak.drain(object, &self.platform, |slot| {
            match self.read(slot) {
                NIL => {}
                value if value == object => {
                    self.platform.mark(Mark::WeakZeroed);
                    // Pairs with `read_before_change`.
                    let order = self.order(Release, Defect::WeakZeroingRelaxed);
                    self.platform.store(slot, NIL as u64, order);
                }
                _ => self.platform.warn(Warning::WeakSlotOverwritten { slot, object }),
            }
        });
    }
}
