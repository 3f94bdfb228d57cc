//! The hash table of every keyed collection. It keeps insertion order, and never calls the program.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use archeck_llvm::Pointer;
use archeck_objc::contents::{Contents, References};
use rustc_hash::FxHashMap;

use super::policy::Policy;

/// `hash` and `key` identify it, whatever happens to the table during a call to the program.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Entry {
    pub hash: u64,
    pub key: u64,
    pub value: u64,
    /// A counted set's count, or a cache's cost.
    pub weight: u64,
}

#[derive(Default)]
pub struct Table {
    /// Those of the keys and of the values, which never change after initialization.
    pub policies: [Policy; 2],
    pub mutation_count: u64,
    /// A removed entry leaves `None`, except at either end.
    slots: VecDeque<Option<Entry>>,
    /// The position of `slots[0]`, so that removing it changes no other entry's position.
    first_position: usize,
    positions: FxHashMap<u64, Vec<usize>>,
    count: usize,
    total_weight: u128,
}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.policies, self.mutation_count, &self.slots).hash(state);
    }
}

impl Contents for Table {
    fn visit_references(&self, references: &mut References<'_>) {
        let [keys, values] = self.policies.map(|policy| policy.strength);
        for (index, entry) in self.iter().enumerate() {
            let role = if entry.value == 0 { "item" } else { "key" };
            references.add(keys, format_args!("{role} {index}"), Pointer(entry.key));
            if entry.value != 0 {
                references.add(values, format_args!("value {index}"), Pointer(entry.value));
            }
        }
    }
}

impl Table {
    pub fn get_count(&self) -> usize {
        self.count
    }

    pub fn get_total_weight(&self) -> u128 {
        self.total_weight
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry> {
        self.slots.iter().flatten().copied()
    }

    pub fn get_at(&self, index: usize) -> Option<Entry> {
        match index {
            _ if self.slots.len() == self.count => *self.slots.get(index)?,
            _ if self.count.checked_sub(index) == Some(1) => *self.slots.back()?,
            _ => self.iter().nth(index),
        }
    }

    /// The first entry at or after `cursor`, with the cursor that follows it.
    pub fn find_next(&self, cursor: usize) -> Option<(usize, Entry)> {
        (cursor..self.slots.len()).find_map(|slot| Some((slot + 1, self.slots[slot]?)))
    }

    fn iter_bucket(&self, hash: u64) -> impl Iterator<Item = (usize, Entry)> {
        let slots = self.positions.get(&hash).into_iter().flatten();
        let slots = slots.map(|position| position - self.first_position);
        slots.filter_map(|slot| Some((slot, self.slots[slot]?)))
    }

    pub fn list_candidates(&self, hash: u64) -> Vec<Entry> {
        self.iter_bucket(hash).map(|(_, entry)| entry).collect()
    }

    /// The slot and the current state of an entry that was read earlier.
    pub fn find_current(&self, entry: Entry) -> Option<(usize, Entry)> {
        self.iter_bucket(entry.hash).find(|(_, current)| current.key == entry.key)
    }

    pub fn find_index(&self, entry: Entry) -> Option<usize> {
        let (slot, _) = self.find_current(entry)?;
        let is_dense = self.slots.len() == self.count;
        Some(if is_dense { slot } else { self.slots.range(..slot).flatten().count() })
    }

    pub fn push(&mut self, entry: Entry) {
        self.positions.entry(entry.hash).or_default().push(self.first_position + self.slots.len());
        self.slots.push_back(Some(entry));
        self.count += 1;
        self.total_weight += u128::from(entry.weight);
        self.mutation_count += 1;
    }

    /// Inserts at `index`, or at the end if that is nearer.
    pub fn insert(&mut self, index: usize, entry: Entry) {
        if index >= self.count {
            return self.push(entry);
        }
        let mut entries = self.take_entries();
        entries.insert(index, entry);
        entries.into_iter().for_each(|entry| self.push(entry));
    }

    /// Replaces the entry with the same hash and key, and returns it.
    pub fn replace(&mut self, entry: Entry) -> Option<Entry> {
        let (slot, old) = self.find_current(entry)?;
        self.slots[slot] = Some(entry);
        self.total_weight = self.total_weight - u128::from(old.weight) + u128::from(entry.weight);
        self.mutation_count += 1;
        Some(old)
    }

    pub fn remove(&mut self, entry: Entry) -> Option<Entry> {
        let (slot, old) = self.find_current(entry)?;
        let bucket = self.positions.get_mut(&old.hash)?;
        bucket.retain(|&position| position != self.first_position + slot);
        if bucket.is_empty() {
            self.positions.remove(&old.hash);
        }
        self.slots[slot] = None;
        self.count -= 1;
        self.total_weight -= u128::from(old.weight);
        self.mutation_count += 1;
        while let Some(None) = self.slots.front() {
            self.slots.pop_front();
            self.first_position += 1;
        }
        while let Some(None) = self.slots.back() {
            self.slots.pop_back();
        }
        if self.slots.len() > 2 * self.count {
            self.take_entries().into_iter().for_each(|entry| self.push(entry));
        }
        Some(old)
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        let (policies, mutation_count) = (self.policies, self.mutation_count + 1);
        let old = std::mem::replace(self, Self { policies, mutation_count, ..Self::default() });
        old.iter().collect()
    }
}
