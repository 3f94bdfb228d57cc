//! An instance's lifecycle: creation, class changes and teardown.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Class, Defect, Id, Isa, Kind, Mark, Platform, Purpose, Runtime};

impl<P: Platform> Runtime<P> {
    /// `class_createInstance`: a zeroed instance with a count of 1, and `extra` trailing bytes.
    #[inline(always)]
    pub fn create_instance(&self, class_address: usize, extra: usize) -> Id {
        let class = self.platform.class(class_address);
        let used_size = extra.saturating_add(class.prefix_size() + class.instance_size);
        let size = class.allocation_size().max(used_size);
        let object = self.platform.allocate(size, Purpose::Instance) + class.prefix_size();
        let isa = match class.kind {
            Kind::Isa => Isa::fresh(class_address, class.has_destructor(), self.layout()).word(),
            _ => class_address as u64,
        };
        self.platform.write(object, isa);
        object
    }

    /// Makes the memory at `address` an object of `class`, whose kind is [`Kind::Constant`].
    pub fn init_constant(&self, address: usize, class: usize) -> Id {
        self.write(address, class);
        address
    }

    /// `object_setClass`: returns the old class. A raw isa stays raw.
    ///
    /// The classes must be of one size, and neither or both may count in a header.
    pub fn set_class(&self, object: Id, class_address: usize) -> usize {
        let class = self.platform.class(class_address);
        let raw = Isa::new(class_address as u64, self.layout());
        if class.kind == Kind::Isa {
            let (Ok((old, _)) | Err(old)) = self.update_isa(object, None, Relaxed, |isa| {
                let keeps = isa.has_assoc() && !self.planted(Defect::ClassChangeDropsAssociations);
                let packed = isa.with_class(class_address, class.has_destructor());
                Some(if isa.is_packed() { packed.with_assoc(keeps) } else { raw })
            });
            return old.class();
        }
        let mut stripe = self.lock_stripe_of(object);
        // A swap continues the release sequence of the inline decrements so far. The last release
        // finds this word raw before its acquire fence, so it is ordered after them.
        let (Ok((old, _)) | Err(old)) = self.update_isa(object, None, Relaxed, |_| Some(raw));
        if old.is_packed() {
            self.platform.mark(Mark::PackedToRaw);
            let underflows = old.count(0) == 0 && !old.is_deallocating();
            let pin = u64::from(self.planted(Defect::ClassChangePins) && underflows) << 61;
            stripe.edit(object, &self.platform, |record| {
                record.count = old.count(record.count).saturating_sub(1) | pin;
                record.deallocating = old.is_deallocating();
                record.weakly_referenced =
                    old.weakly_referenced() && !self.planted(Defect::ClassChangeDropsWeakFlag);
            });
        }
        old.class()
    }

    /// Follows a last release that was a swap of the isa, with no lock held.
    #[inline]
    pub(crate) fn deallocate(&self, object: Id, isa: Isa<'_>) {
        self.acquire_releases();
        self.send_dealloc(object, isa.word());
    }

    /// Takes a bare word, so that the inlined release passes everything in registers.
    #[inline(never)]
    pub(crate) fn send_dealloc(&self, object: Id, isa: u64) {
        let dealloc = self.class(Isa::new(isa, self.layout())).dealloc;
        self.platform.with_stack_space(move || match dealloc {
            0 => self.run_root_dealloc(object),
            _ => _ = self.platform.call(dealloc, object, 0),
        });
    }

    /// Not inlined, so that `send_dealloc` saves no registers.
    #[inline(never)]
    fn run_root_dealloc(&self, object: Id) {
        self.dispose(object);
    }

    /// `object_dispose`: runs the destructors, removes associations, zeroes weak references and
    /// frees the object.
    #[inline]
    pub fn dispose(&self, object: Id) {
        let isa = self.isa(object);
        let class = self.class(isa);
        let is_weak = isa.weakly_referenced() & !self.planted(Defect::DeallocIgnoresWeakFlag);
        let in_tables = is_weak | isa.has_assoc() | self.may_have_side_count(isa);
        if isa.is_packed() && !in_tables && !self.has_destructor(isa, class) {
            self.platform.mark(Mark::FastDealloc);
        } else {
            self.destruct(object, isa.word());
        }
        self.free_instance(object, class);
    }

    #[inline(always)]
    fn free_instance(&self, object: Id, class: &Class) {
        let start = object - class.prefix_size();
        self.platform.free(start, class.allocation_size(), Purpose::Instance);
    }

    /// The isa is read again after each step that runs the program, which may add to the tables.
    /// If a step unwinds, this function does the remaining ones, and frees the object.
    #[inline(never)]
    fn destruct(&self, object: Id, isa: u64) {
        let mut isa = Isa::new(isa, self.layout());
        self.platform.finish_on_unwind(
            #[inline(always)]
            move || {
                if self.has_destructor(isa, self.class(isa)) {
                    self.run_destructors(object, isa.class());
                    isa = self.isa(object);
                }
                self.remove_from_tables(object, isa);
            },
            move || {
                self.remove_from_tables(object, self.isa(object));
                self.free_instance(object, self.class(self.isa(object)));
            },
        );
    }

    #[inline(always)]
    fn remove_from_tables<'a>(&'a self, object: Id, mut isa: Isa<'a>) {
        if (isa.has_assoc() || !isa.is_packed()) && self.remove_all_associations(object) {
            isa = self.isa(object);
        }
        let in_side_table = match self.kind(isa) {
            Kind::Isa => isa.weakly_referenced() || self.may_have_side_count(isa),
            Kind::Header => self.weakly_referenced_in_header(object),
            _ => true,
        };
        if in_side_table {
            let mut stripe = self.lock_stripe_of(object);
            let has_record = isa.has_sidetable_rc() || !isa.is_packed();
            let record =
                if has_record { stripe.records.take(object, &self.platform) } else { None };
            if self.kind(isa) != Kind::Table || record.is_some_and(|it| it.weakly_referenced) {
                self.zero_weak_slots(object, &mut stripe);
            }
        }
    }

    #[inline(always)]
    fn run_destructors(&self, object: Id, mut class_address: usize) {
        while class_address != 0 {
            let class = self.platform.class(class_address);
            class_address = class.superclass;
            if class.destructor != 0 {
                self.platform.finish_on_unwind(
                    || _ = self.platform.call(class.destructor, object, 0),
                    move || self.run_destructors(object, mem::take(&mut class_address)),
                );
                if self.planted(Defect::DeallocSkipsSuperclass) {
                    return;
                }
            }
        }
    }

    #[inline]
    fn has_destructor(&self, isa: Isa<'_>, class: &Class) -> bool {
        let has_bit = isa.is_packed() && self.layout().isa.has_cxx_dtor != 0;
        if has_bit { isa.has_cxx_dtor() } else { class.has_destructor() }
    }

    #[inline]
    fn may_have_side_count(&self, isa: Isa<'_>) -> bool {
        isa.has_sidetable_rc() && !self.planted(Defect::DeallocIgnoresSideCount)
    }
}
