//! The hash table behind side counts, weak references and associations.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem;

use rustc_hash::FxBuildHasher;

use crate::{Defect, Platform};

/// A map from nonzero words, by open addressing with linear probing.
///
/// It doubles when three quarters full. A removal closes its gap, so a miss ends at the first
/// empty bucket and costs no more in a table of millions.
pub(crate) struct Table<V> {
    /// Empty ones have the key 0 and the default value.
    buckets: Vec<(usize, V)>,
    len: usize,
}

/// The bucket that holds a key, until the table next changes.
#[derive(Clone, Copy)]
pub(crate) struct Bucket(usize);

impl<V: Default> Table<V> {
    pub const EMPTY: Self = Self { buckets: Vec::new(), len: 0 };

    /// `buckets` is a power of two, and more than the items need.
    #[inline]
    pub fn with_items(buckets: usize, items: impl Iterator<Item = (usize, V)>) -> Self {
        let mut table = Self { buckets: (0..buckets).map(|_| (0, V::default())).collect(), len: 0 };
        items.for_each(|(key, value)| _ = table.put(key, value));
        table
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn buckets(&self) -> usize {
        self.buckets.len()
    }

    /// Whether it must grow before it takes another key.
    #[inline]
    pub fn needs_growth(&self) -> bool {
        self.len >= self.buckets() * 3 / 4
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, &V)> {
        self.buckets.iter().filter(|(key, _)| *key != 0).map(|(key, value)| (*key, value))
    }

    #[inline]
    pub fn find(&self, key: usize) -> Option<Bucket> {
        if self.len == 0 { None } else { self.probe(key).ok() }
    }

    #[inline]
    pub fn get(&self, key: usize) -> Option<&V> {
        self.find(key).map(|Bucket(index)| &self.buckets[index].1)
    }

    #[inline]
    pub fn value_mut(&mut self, Bucket(index): Bucket) -> &mut V {
        &mut self.buckets[index].1
    }

    /// Whether a collision has put this key beyond its own bucket.
    pub fn is_displaced(&self, Bucket(index): Bucket) -> bool {
        self.hash_to_index(self.buckets[index].0) != index
    }

    /// Adds a key that is not there.
    #[inline(always)]
    pub fn insert(&mut self, key: usize, value: V, platform: &impl Platform) -> Bucket {
        if self.needs_growth() {
            self.resize(platform.layout().weak.first_buckets.max(2 * self.buckets()));
        }
        self.put(key, value)
    }

    /// Sets a key in a table that needs no growth.
    #[inline(always)]
    pub fn put(&mut self, key: usize, value: V) -> Bucket {
        let (Ok(Bucket(index)) | Err(index)) = self.probe(key);
        self.len += usize::from(self.buckets[index].0 == 0);
        self.buckets[index] = (key, value);
        Bucket(index)
    }

    /// Removes a key, and shrinks a large table that is nearly empty.
    #[inline(always)]
    pub fn remove(&mut self, bucket: Bucket, platform: &impl Platform) -> V {
        let value = self.remove_in_place(bucket, platform);
        let sizes = platform.layout().weak;
        if self.buckets() >= sizes.shrink_from && self.len <= self.buckets() / sizes.shrink_by / 2 {
            self.resize(self.buckets() / sizes.shrink_by);
        }
        value
    }

    #[inline(always)]
    pub fn take(&mut self, key: usize, platform: &impl Platform) -> Option<V> {
        Some(self.remove(self.find(key)?, platform))
    }

    /// Removes a key, and moves back those that had probed past it.
    #[inline(always)]
    pub fn remove_in_place(&mut self, Bucket(mut gap): Bucket, platform: &impl Platform) -> V {
        let (_, value) = mem::take(&mut self.buckets[gap]);
        self.len -= 1;
        let mask = self.buckets() - 1;
        let mut next = (gap + 1) & mask;
        while self.buckets[next].0 != 0 && !platform.planted(Defect::WeakRemovalLeavesHole) {
            let displacement = next.wrapping_sub(self.hash_to_index(self.buckets[next].0)) & mask;
            if displacement >= next.wrapping_sub(gap) & mask {
                self.buckets.swap(gap, next);
                gap = next;
            }
            next = (next + 1) & mask;
        }
        value
    }

    #[inline]
    fn hash_to_index(&self, key: usize) -> usize {
        key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (self.buckets() - 1).leading_zeros()
    }

    /// The bucket that holds `key`, or else the one that would. Some bucket must be empty.
    #[inline]
    fn probe(&self, key: usize) -> Result<Bucket, usize> {
        let mut index = self.hash_to_index(key);
        for _ in 0..self.buckets() {
            match self.buckets[index].0 {
                0 => return Err(index),
                found if found == key => return Ok(Bucket(index)),
                _ => index = (index + 1) & (self.buckets() - 1),
            }
        }
        unreachable!("a table grows before it is full")
    }

    #[cold]
    #[inline(never)]
    fn resize(&mut self, buckets: usize) {
        let items = mem::take(&mut self.buckets).into_iter().filter(|(key, _)| *key != 0);
        *self = Self::with_items(buckets, items);
    }
}

/// Depends on the contents alone, so that a search can merge states with different histories.
impl<V: Default + Hash> Hash for Table<V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash_unordered(self.iter().take(self.len), state);
    }
}

/// Hashes `items` so that their order does not matter.
pub(crate) fn hash_unordered(items: impl Iterator<Item: Hash>, state: &mut impl Hasher) {
    let hashes = items.map(|item| mix_bits(mix_bits(FxBuildHasher.hash_one(item))));
    state.write_u64(hashes.fold(0, u64::wrapping_add));
}

/// Fx is nearly linear, so sums of its bare hashes would collide when two keys swap values.
fn mix_bits(hash: u64) -> u64 {
    (hash ^ hash >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn hash(buckets: usize, items: impl Iterator<Item = (usize, usize)>) -> u64 {
        FxBuildHasher.hash_one(Table::with_items(buckets, items))
    }

    #[test]
    fn a_hash_ignores_the_size_of_the_table_and_the_order_of_insertion() {
        let items = || (1..6).map(|key| (16 * key, key));
        assert_eq!(hash(8, items()), hash(64, items().rev()));
    }

    #[test]
    fn every_bit_of_a_hash_reaches_the_low_half_of_its_mixed_form() {
        for (hash, bit) in (0..u64::BITS).flat_map(|bit| [(0, bit), (u64::MAX, bit)]) {
            assert_ne!(mix_bits(hash) as u32, mix_bits(hash ^ 1 << bit) as u32);
        }
    }

    #[test]
    fn a_hash_tells_which_key_has_which_value() {
        let values =
            (0..256).map(|bits| (0..4).map(move |key| (16 + 16 * key, bits >> (2 * key) & 3)));
        assert_eq!(values.map(|items| hash(8, items)).collect::<BTreeSet<_>>().len(), 256);
    }
}
