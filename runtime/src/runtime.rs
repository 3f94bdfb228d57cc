//! The runtime's state, and the steps that all its algorithms share.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::Ordering::{self, Acquire, Relaxed};

use crate::association_table::Associations;
use crate::side_table::SideTable;
use crate::{Class, Defect, Id, Isa, Kind, Layout, LockName, Mark, Platform, TagCodec};

pub(crate) type Stripe<'a, P> = <P as Platform>::Guard<'a, SideTable>;

/// One memory manager: its tables, and the platform that it runs on.
///
/// Its methods are the entry points that a compiler calls. They take bare addresses, and pass
/// them to the platform as they are.
pub struct Runtime<P: Platform> {
    pub(crate) platform: P,
    pub(crate) side_tables: P::Stripes<SideTable>,
    pub(crate) property_locks: P::Stripes<()>,
    pub(crate) associations: P::Lock<Associations>,
}

/// The outcome of [`Runtime::update`]: the word before and after, or the word that was refused.
pub(crate) type Updated<T> = Result<(T, T), T>;

impl<P: Platform> Runtime<P> {
    /// A runtime with empty tables.
    pub fn new(platform: P) -> Self {
        let stripes = || (0..platform.layout().stripes).map(|index| index as u8);
        let new_stripe = |index| platform.new_lock(LockName::SideTable(index), SideTable::EMPTY);
        let new_property_lock = |index| platform.new_lock(LockName::Property(index), ());
        let side_tables = stripes().map(new_stripe).collect();
        let property_locks = stripes().map(new_property_lock).collect();
        let associations = platform.new_lock(LockName::Associations, Associations::EMPTY);
        Self { platform, side_tables, property_locks, associations }
    }

    /// The platform that it runs on.
    #[inline]
    pub fn platform(&self) -> &P {
        &self.platform
    }

    /// The platform's layout.
    #[inline]
    pub fn layout(&self) -> &Layout {
        self.platform.layout()
    }

    /// Makes and reads the platform's tagged pointers.
    pub fn tag_codec(&self) -> TagCodec {
        TagCodec::new(self.layout().tags, self.platform.tag_obfuscator())
    }

    /// The isa of an object, which must be neither nil nor tagged.
    #[inline]
    pub fn isa(&self, object: Id) -> Isa<'_> {
        Isa::new(self.platform.load(object, Relaxed), self.layout())
    }

    /// The address of an object's class.
    #[inline]
    pub fn class_of(&self, object: Id) -> usize {
        self.isa(object).class()
    }

    #[inline]
    pub(crate) fn class(&self, isa: Isa<'_>) -> &Class {
        self.platform.class(isa.class())
    }

    /// Where an object counts now. A raw isa stays raw, whatever its class would choose.
    #[inline]
    pub(crate) fn kind(&self, isa: Isa<'_>) -> Kind {
        if isa.is_packed() {
            return Kind::Isa;
        }
        match self.class(isa).kind {
            Kind::Isa => Kind::Table,
            kind => kind,
        }
    }

    #[inline]
    pub(crate) fn is_object(&self, value: Id) -> bool {
        self.layout().is_object(value)
    }

    #[inline]
    pub(crate) fn lock_stripe(&self, index: usize) -> Stripe<'_, P> {
        self.platform.lock(&self.side_tables[index])
    }

    #[inline]
    pub(crate) fn lock_stripe_of(&self, object: Id) -> Stripe<'_, P> {
        self.lock_stripe(self.layout().stripe_of(object))
    }

    /// Replaces a word atomically with what `change` makes of it, unless that is `None`.
    /// `seen` is a recent value, if the caller has one.
    #[inline(always)]
    pub(crate) fn update(
        &self,
        address: usize,
        seen: Option<u64>,
        order: Ordering,
        change: impl Fn(u64) -> Option<u64>,
    ) -> Updated<u64> {
        self.platform.retry(
            seen,
            #[inline(always)]
            |seen| {
                // The load is a separate iteration, so a first try and a retry have equal states.
                let Some(old) = seen else {
                    return Continue(Some(self.platform.load(address, Relaxed)));
                };
                let Some(new) = change(old) else { return Break(Err(old)) };
                match self.platform.compare_exchange_weak(address, old, new, order) {
                    Ok(_) => Break(Ok((old, new))),
                    Err(now) => {
                        self.platform.mark(Mark::CasRetry);
                        Continue(Some(now))
                    }
                }
            },
        )
    }

    /// [`Self::update`] for an isa.
    #[inline(always)]
    pub(crate) fn update_isa<'a>(
        &'a self,
        object: Id,
        seen: Option<Isa<'a>>,
        order: Ordering,
        change: impl Fn(Isa<'a>) -> Option<Isa<'a>>,
    ) -> Updated<Isa<'a>> {
        let isa = |word| Isa::new(word, self.layout());
        self.update(object, seen.map(Isa::word), order, |word| change(isa(word)).map(Isa::word))
            .map(|(old, new)| (isa(old), isa(new)))
            .map_err(isa)
    }

    /// Orders a teardown after every other owner's use. Pairs with each decrement's `Release`.
    #[inline]
    pub(crate) fn acquire_releases(&self) {
        if !self.planted(Defect::NoAcquireBeforeDealloc) {
            self.platform.fence(Acquire);
        }
    }

    #[inline(always)]
    pub(crate) fn planted(&self, defect: Defect) -> bool {
        self.platform.planted(defect)
    }

    /// `order`, unless the defect that weakens it is planted.
    #[inline(always)]
    pub(crate) fn order(&self, order: Ordering, weakened_by: Defect) -> Ordering {
        if self.planted(weakened_by) { Relaxed } else { order }
    }

    #[inline(always)]
    pub(crate) fn mark_if(&self, reached: bool, mark: Mark) {
        if reached {
            self.platform.mark(mark);
        }
    }

    /// Reads an address, size or function word that no other thread can be writing.
    #[inline(always)]
    pub(crate) fn read(&self, address: usize) -> usize {
        self.platform.read(address) as usize
    }

    #[inline(always)]
    pub(crate) fn write(&self, address: usize, value: usize) {
        self.platform.write(address, value as u64);
    }
}
