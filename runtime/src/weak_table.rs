//! From each object to the weak slots that point to it. The caller does the locking.

use std::hash::{Hash, Hasher};

use crate::table::{Bucket, Table, hash_unordered};
use crate::{Defect, Id, Mark, Platform};

/// The addresses of one object's weak slots.
pub(crate) enum Slots {
    /// 0 is an empty slot.
    Inline([usize; 4]),
    Hashed(Table<()>),
}

impl Default for Slots {
    #[inline]
    fn default() -> Self {
        Self::Inline([0; 4])
    }
}

impl Slots {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let (inline, hashed) = match self {
            Self::Inline(slots) => (&slots[..], None),
            Self::Hashed(set) => (&[][..], Some(set)),
        };
        let hashed = hashed.into_iter().flat_map(|set| set.iter().map(|(slot, ())| slot));
        inline.iter().copied().filter(|&slot| slot != 0).chain(hashed)
    }

    #[inline(always)]
    fn insert(&mut self, slot: usize, platform: &impl Platform) {
        let inline_slots = platform.layout().weak.inline_slots;
        match self {
            Self::Inline(slots) => match slots[..inline_slots].iter_mut().find(|it| **it == 0) {
                Some(empty_slot) => *empty_slot = slot,
                None => self.grow(2 * inline_slots, slot, platform),
            },
            Self::Hashed(set) if !set.needs_growth() => _ = set.put(slot, ()),
            Self::Hashed(set) => {
                let buckets = 2 * set.buckets();
                self.grow(buckets, slot, platform);
            }
        }
    }

    #[inline(never)]
    fn grow(&mut self, buckets: usize, new: usize, platform: &impl Platform) {
        platform.mark(Mark::WeakEntryGrowth);
        let lost = usize::from(platform.planted(Defect::WeakGrowthDropsSlot));
        let slots = self.iter().skip(lost).chain([new]);
        *self = Self::Hashed(Table::with_items(buckets, slots.map(|slot| (slot, ()))));
    }

    /// Returns whether no other slot is left, in which case the caller drops the set.
    #[inline(always)]
    fn remove(&mut self, slot: usize, platform: &impl Platform) -> bool {
        match self {
            Self::Inline(slots) => {
                let is_last = slots.iter().all(|&other| other == slot || other == 0);
                if !is_last && let Some(found) = slots.iter_mut().find(|other| **other == slot) {
                    *found = 0;
                }
                is_last
            }
            Self::Hashed(set) => {
                if let Some(bucket) = set.find(slot) {
                    set.remove_in_place(bucket, platform);
                }
                set.len() == 0
            }
        }
    }
}

impl Hash for Slots {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash_unordered(self.iter(), state);
    }
}

/// Holds an entry for each object that has a registered slot.
#[derive(Hash)]
pub(crate) struct WeakTable(pub Table<Slots>);

impl WeakTable {
    pub const EMPTY: Self = Self(Table::EMPTY);

    #[inline(always)]
    pub fn register(&mut self, object: Id, slot: usize, platform: &impl Platform) {
        if let Some(bucket) = self.0.find(object) {
            return self.0.value_mut(bucket).insert(slot, platform);
        }
        if self.0.needs_growth() && self.0.len() > 0 {
            platform.mark(Mark::WeakTableGrowth);
        }
        let bucket = self.0.insert(object, Slots::Inline([slot, 0, 0, 0]), platform);
        if self.0.is_displaced(bucket) {
            platform.mark(Mark::WeakProbe);
        }
    }

    /// Does nothing for a slot that is not registered, such as one that holds a constant.
    #[inline(always)]
    pub fn unregister(&mut self, object: Id, slot: usize, platform: &impl Platform) {
        if let Some(bucket) = self.0.find(object)
            && self.0.value_mut(bucket).remove(slot, platform)
        {
            self.remove(bucket, platform);
        }
    }

    /// Passes the registration of `from`, if it has one, to `to`.
    pub fn transfer(&mut self, object: Id, from: usize, to: usize, platform: &impl Platform) {
        if let Some(bucket) = self.0.find(object) {
            self.0.value_mut(bucket).insert(to, platform);
            self.0.value_mut(bucket).remove(from, platform);
        }
    }

    pub fn slots_of(&self, object: Id) -> usize {
        self.0.get(object).map_or(0, |slots| match slots {
            Slots::Hashed(set) => set.len(),
            Slots::Inline(_) => slots.iter().count(),
        })
    }

    /// Visits all of an object's slots, and unregisters them.
    #[inline(always)]
    pub fn drain(&mut self, object: Id, platform: &impl Platform, visit: impl FnMut(usize)) {
        if let Some(bucket) = self.0.find(object) {
            self.0.value_mut(bucket).iter().for_each(visit);
            self.remove(bucket, platform);
        }
    }

    #[inline(always)]
    fn remove(&mut self, bucket: Bucket, platform: &impl Platform) {
        let buckets = self.0.buckets();
        self.0.remove(bucket, platform);
        if self.0.buckets() < buckets {
            platform.mark(Mark::WeakTableShrink);
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::hash::BuildHasher;

    use rustc_hash::FxBuildHasher;

    use super::*;
    use crate::native::{self, Native};

    fn platform() -> &'static Native {
        // SAFETY: a weak table asks it for sizes alone.
        unsafe { native::runtime() }.platform()
    }

    #[test]
    fn a_table_doubles_at_three_quarters_and_shrinks_at_a_sixteenth() {
        let mut table = WeakTable::EMPTY;
        for count in 1..=400 {
            table.register(16 * count, 8, platform());
            let steps = [(48, 64), (96, 128), (192, 256), (384, 512), (768, 1024)];
            let buckets = steps.into_iter().find(|&(max_count, _)| count <= max_count).unwrap().1;
            assert_eq!(table.0.buckets(), buckets);
        }
        for left in (0..400).rev() {
            table.unregister(16 * (left + 1), 8, platform());
            assert_eq!(table.0.buckets(), if left > 64 { 1024 } else { 128 });
            assert!((1..=400).all(|count| table.0.get(16 * count).is_some() == (count <= left)));
        }
    }

    #[test]
    fn an_entry_hashes_as_the_set_of_its_slots() {
        let hash = |addresses: [usize; 2]| {
            let mut slots = Slots::default();
            addresses.into_iter().for_each(|slot| slots.insert(slot, platform()));
            FxBuildHasher.hash_one(slots)
        };
        assert!(hash([8, 16]) == hash([16, 8]) && hash([8, 16]) != hash([8, 24]));
    }

    #[test]
    fn an_entry_becomes_a_set_at_its_fifth_slot_and_doubles_at_its_seventh() {
        let mut slots = Slots::default();
        let sizes = (1..=13).map(|count| {
            slots.insert(8 * count, platform());
            assert_eq!(slots.iter().count(), count);
            if let Slots::Hashed(set) = &slots { set.buckets() } else { 4 }
        });
        assert_eq!(sizes.collect::<Vec<_>>(), [4, 4, 4, 4, 8, 8, 16, 16, 16, 16, 16, 16, 32]);
    }
}
