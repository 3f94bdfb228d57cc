//! What one access does to the heap, to happens-before, and to the effects of its step.

use std::sync::atomic::Ordering;

use archeck_reference::{ObjectId, ThreadId};

use crate::effect::{Location, Touch};
use crate::heap::{WORD, WordIndex};
use crate::machine::Machine;
use crate::order::{Mode, Origin, Store};

impl Machine {
    /// Whether accesses to a word need ordering, because other threads may make them too.
    #[inline]
    pub fn is_ordered(&self, index: WordIndex) -> bool {
        self.is_concurrent() && self.heap.allocation(index).is_shared
    }

    /// Whether other threads may reach `address`. They may reach anything outside the heap.
    #[inline]
    pub fn is_shared(&self, address: usize) -> bool {
        self.heap.find(address).is_none_or(|index| self.heap.allocation(index).is_shared)
    }

    /// The bits in a word of the heap, with no effect on anything.
    pub fn read_untracked(&self, address: usize) -> Option<usize> {
        self.heap.find(address).map(|index| self.heap.word(index).bits as usize)
    }

    /// The handle that orders the field at `address`, which is in the word at `index`.
    #[inline]
    fn get_order_handle(&self, index: WordIndex, address: usize) -> u32 {
        match address.is_multiple_of(WORD) {
            true => self.heap.word(index).order,
            false => self.order.narrow_handles.get(&address).copied().unwrap_or(0),
        }
    }

    #[inline]
    fn set_order_handle(&mut self, index: WordIndex, address: usize, handle: u32) {
        match address.is_multiple_of(WORD) {
            true => self.heap.word_mut(index).order = handle,
            false => _ = self.order.narrow_handles.insert(address, handle),
        }
    }

    /// The field's last store, if it races with an access in `mode` and one of the two is non-atomic.
    #[inline]
    pub fn find_racing_store(&self, index: WordIndex, address: usize, mode: Mode) -> Option<Store> {
        self.order.find_racing_store(self.current, self.get_order_handle(index, address), mode)
    }

    /// The thread of the word's last store, if that passes `test` and is unordered with this one.
    #[inline]
    pub fn find_unordered_store(
        &self,
        index: WordIndex,
        test: fn(&Store) -> bool,
    ) -> Option<ThreadId> {
        let epoch = self.order.get_last_store(self.heap.word(index).order).filter(test)?.epoch;
        (!self.order.is_after(self.current, epoch)).then_some(epoch.thread)
    }

    #[inline]
    pub fn load(&mut self, index: WordIndex, address: usize, mode: Mode) -> u64 {
        let word = self.heap.word(index);
        if self.is_ordered(index) {
            self.touch(Location::word(address), Touch::Read);
            self.order.load(self.current, self.get_order_handle(index, address), mode);
        }
        self.hash_observed_value(word.bits);
        word.bits
    }

    /// Orders a store to a word for which [`Self::is_ordered`].
    #[inline]
    pub fn order_store(
        &mut self,
        index: WordIndex,
        address: usize,
        mode: Mode,
        is_zeroing: bool,
        origin: Origin,
    ) {
        let mut handle = self.get_order_handle(index, address);
        // A race synchronizes, or a racing store would hide the one before it.
        if self.order.find_racing_store(self.current, handle, mode).is_some() {
            self.order.load(self.current, handle, mode);
        }
        self.order.store(self.current, (&mut handle, address), mode, is_zeroing, origin);
        self.set_order_handle(index, address, handle);
    }

    /// Orders a successful read-modify-write likewise.
    #[inline]
    pub fn order_update(&mut self, index: WordIndex, address: usize, order: Ordering) {
        let mut handle = self.get_order_handle(index, address);
        self.order.update(self.current, (&mut handle, address), order);
        self.set_order_handle(index, address, handle);
    }

    /// Records that the destruction of the word's allocation must be ordered after this access.
    pub fn record_release(&mut self, index: WordIndex) {
        let epoch = self.order.epoch(self.current);
        let releases = &mut self.heap.allocation_mut(index).releases;
        releases.retain(|it| it.thread != epoch.thread);
        releases.push(epoch);
        self.track_allocation(index);
    }

    /// Marks the allocation around `address` as one that other threads may reach.
    #[inline]
    pub fn share(&mut self, address: usize) {
        if let Some(index) = self.heap.find(address)
            && self.heap.share(index)
        {
            self.publish(index);
        }
    }

    /// Records that every later access to the word's allocation must be ordered after now.
    pub fn publish(&mut self, index: WordIndex) {
        if self.is_concurrent() {
            self.heap.allocation_mut(index).published = self.order.epoch(self.current);
            self.track_allocation(index);
        }
    }

    fn track_allocation(&mut self, index: WordIndex) {
        let address = self.heap.allocation(index).address;
        if self.run.hashes_reads && !self.order.tracked_allocations.contains(&address) {
            self.order.tracked_allocations.push(address);
        }
    }

    /// Frees the allocation that starts at `index`, and returns its object.
    pub fn free(&mut self, index: WordIndex) -> Option<ObjectId> {
        for word in 0..self.heap.allocation(index).words {
            self.heap.replace(index.offset(word), 0);
            self.order
                .remove_word(std::mem::take(&mut self.heap.word_mut(index.offset(word)).order));
        }
        let allocation = self.heap.allocation(index);
        let range = allocation.address..allocation.address + allocation.size as usize;
        while let Some((&address, &handle)) = self.order.narrow_handles.range(range.clone()).next()
        {
            self.order.narrow_handles.remove(&address);
            self.order.remove_word(handle);
        }
        self.touch_allocation(index);
        self.heap.free(self.current, index);
        self.heap.allocation(index).object
    }

    /// Records a write to every word of an allocation.
    pub fn touch_allocation(&mut self, index: WordIndex) {
        let allocation = self.heap.allocation(index);
        if self.run.tracks_effects && allocation.is_shared {
            let (start, word_count) = (allocation.address, allocation.words as usize);
            self.touch(Location::existence(start), Touch::Write);
            for word in 0..word_count {
                self.touch(Location::word(start + word * WORD), Touch::Write);
            }
        }
    }
}
