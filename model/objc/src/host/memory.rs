//! Memory as a subject sees it: every access is checked, ordered, and shown to the scheduler.

use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

use archeck_engine::{Location, Mode, Touch, WordIndex, digest};
use archeck_runtime::{THREAD_WORDS, WORD};

use super::Host;
use crate::limits::{self, Limit};
use crate::trace::Operation;
use crate::{Breach, End, locations};

/// Every thread finds its own words at this one address, so that symmetric threads hash equally.
const THREAD_WORDS_ADDRESS: usize = 0x7000_0000;

impl Host {
    /// Returns zeroed memory, aligned to 16. Any thread of a transparent subject may use it.
    pub fn allocate(&self, size: usize) -> usize {
        self.yield_for_peak();
        if self.state().get_reused_object().is_some() {
            self.pass_optional_point(true, locations::REUSED_OBJECT);
        }
        self.allocate_words(size, true)
    }

    /// The same for the program's stack and data, which is never reused.
    pub fn allocate_static(&self, size: usize) -> usize {
        self.allocate_words(size, false)
    }

    /// With `peak` in the program, other threads can observe any allocation or free.
    fn yield_for_peak(&self) {
        if self.scenario().code.reads_peak {
            self.yield_before(locations::PEAK);
        }
    }

    fn allocate_words(&self, size: usize, is_dynamic: bool) -> usize {
        let mut state = self.state();
        let reused = if is_dynamic { state.reuse_address(size) } else { None };
        // Another runtime may pass an address on in ways that the host cannot follow.
        let is_shared = state.is_transparent && !state.is_builtin;
        let (thread, machine) = (state.machine.current, &mut state.machine);
        machine.mark_asymmetric(thread);
        let Some(address) = reused.or_else(|| machine.heap.allocate(thread, size, is_dynamic))
        else {
            // No object of a program's comes near that size.
            if is_dynamic && size / WORD > limits::WORDS {
                let description = format!("asked for {size} bytes at once");
                state.report_breach(Breach::Memory, None, &description);
            }
            state.end_execution(End::CutShort(Limit::Memory));
            self.abort();
        };
        machine.hash_observed_value(address);
        let index = machine.heap.find(address).expect("it was just allocated");
        if machine.heap.allocation(index).is_shared {
            machine.publish(index);
            machine.touch_allocation(index);
        } else if is_shared {
            machine.share(address);
        }
        address
    }

    /// Declares that other threads may reach the allocation around `address` although the program
    /// has not passed it to them. A transparent subject never needs to.
    pub fn share(&self, address: usize) {
        self.state().share_address(address);
    }

    /// Frees what [`Host::allocate`] returned.
    pub fn free(&self, address: usize) {
        self.yield_for_peak();
        let index = self.resolve_address(address, Some(Location::existence(address)));
        let mut state = self.state();
        let allocation = state.machine.heap.allocation(index);
        if allocation.address != address || !allocation.is_dynamic {
            let object = allocation.object;
            state.report_breach(Breach::Memory, object, "freed memory that it had not allocated");
            self.abort();
        }
        if let Some(object) = state.machine.free(index) {
            state.mark_freed(object);
        }
    }

    /// The address of [`THREAD_WORDS`] words of thread-local storage, for plain accesses.
    pub fn thread_words(&self) -> usize {
        THREAD_WORDS_ADDRESS
    }

    /// An atomic load.
    pub fn load(&self, address: usize, order: Ordering) -> u64 {
        let index = self.resolve_address(address, Some(Location::word(address)));
        let mut state = self.state();
        state.thread_mut().last_load = (address, state.machine.thread().position.point);
        state.load(index, address, Mode::Atomic(order))
    }

    /// An atomic store.
    pub fn store(&self, address: usize, bits: u64, order: Ordering) {
        let index = self.resolve_address(address, Some(Location::word(address)));
        self.state().store(index, address, bits, Mode::Atomic(order));
    }

    /// An atomic read-modify-write, which returns the old bits. If `change` gives none, it is a
    /// relaxed load.
    pub fn update(
        &self,
        address: usize,
        order: Ordering,
        change: impl FnOnce(u64) -> Option<u64>,
    ) -> Result<u64, u64> {
        // A compiled program does not test the runtime. A load and its swap can then be one step: if the
        // word changed between them the swap would only start again, and otherwise the load could be later.
        let state = self.state();
        let follows_load = state.machine.heap.is_sparse
            && state.thread().last_load == (address, state.machine.thread().position.point);
        drop(state);
        let index =
            self.resolve_address(address, (!follows_load).then_some(Location::word(address)));
        self.state().thread_mut().last_load = (0, 0);
        let old = self.state().machine.heap.word(index).bits;
        let new = change(old);
        self.state().update(index, address, new, order);
        new.map(|_| old).ok_or(old)
    }

    /// A compare-and-swap, which sampled executions may fail spuriously.
    pub fn compare_exchange_weak(
        &self,
        address: usize,
        current: u64,
        new: u64,
        order: Ordering,
    ) -> Result<u64, u64> {
        self.update(address, order, |old| {
            (old == current && !self.fails_spuriously()).then_some(new)
        })
    }

    /// Whether the running thread's next weak compare-and-swap is to fail spuriously.
    pub fn fails_spuriously(&self) -> bool {
        let mut state = self.state();
        state.run.dependencies.spurious_failures |=
            !state.is_builtin || state.program.defect.is_some();
        self.0.scheduler.fails_spuriously(&mut state)
    }

    /// An atomic fence.
    pub fn fence(&self, order: Ordering) {
        let machine = &mut self.state().machine;
        machine.order.fence(machine.current, order);
    }

    /// A plain read, which is not a scheduling point.
    #[inline]
    pub fn read(&self, address: usize) -> u64 {
        if let Some(index) = get_thread_word_index(address) {
            let mut state = self.state();
            let bits = state.thread().words[index];
            state.machine.hash_observed_value(bits);
            return if state.count_access() { self.abort() } else { bits };
        }
        let source = self.scenario().source.as_ref();
        if let Some(bits) = source.and_then(|it| it.read_constant(address as u64, WORD)) {
            return bits;
        }
        let index = self.resolve_address(address, None);
        self.state().load(index, address, Mode::Plain)
    }

    /// The bits in a word, or 0 if there is none, with no effect on anything.
    pub(crate) fn read_untracked(&self, address: usize) -> u64 {
        let state = self.state();
        match get_thread_word_index(address) {
            Some(index) => state.thread().words[index],
            None => state.machine.read_untracked(address).unwrap_or(0) as u64,
        }
    }

    /// A plain write, which is not a scheduling point.
    #[inline]
    pub fn write(&self, address: usize, bits: u64) {
        if let Some(index) = get_thread_word_index(address) {
            let mut state = self.state();
            state.thread_mut().words[index] = bits;
            state.record_write();
        } else {
            let index = self.resolve_address(address, None);
            self.state().store(index, address, bits, Mode::Plain);
        }
    }

    /// Reads one of the program's nonatomic slots. A race on it is noted, and then synchronizes.
    pub fn read_slot(&self, slot: usize) -> usize {
        let index = self.resolve_address(slot, Some(Location::word(slot)));
        self.state().load(index, slot, Mode::Slot) as usize
    }

    /// Writes one.
    pub fn write_slot(&self, slot: usize, bits: usize) {
        let index = self.resolve_address(slot, Some(Location::word(slot)));
        self.state().store(index, slot, bits as u64, Mode::Slot);
    }

    /// Whether a slot holds these bits. That commutes with every store that neither puts them
    /// there nor removes them, which a load would not.
    pub fn slot_holds(&self, slot: usize, bits: usize) -> bool {
        // No other thread can store a pointer that only this one can reach.
        let could_change = self.state().machine.is_shared(bits);
        let index = self.resolve_address(slot, could_change.then_some(Location::word(slot)));
        let mut state = self.state();
        let machine = &mut state.machine;
        let held = machine.heap.word(index).bits;
        machine.hash_observed_value(held == bits as u64);
        if machine.run.tracks_effects {
            machine.touch(locations::equality(slot, bits as u64), Touch::Read);
            machine.touch(Location::existence(machine.heap.allocation(index).address), Touch::Read);
        }
        state.record_access(Operation::Load(Some(Ordering::Relaxed)), index, slot, held);
        held == bits as u64
    }

    /// Runs `step` until it breaks. `carried` must be all that one iteration passes to the next, so
    /// that the search distinguishes a second attempt from a first only by that.
    #[inline]
    pub fn retry<S: Hash, R>(
        &self,
        mut carried: S,
        mut step: impl FnMut(S) -> ControlFlow<R, S>,
    ) -> R {
        let mut entry = None;
        loop {
            let mut state = self.state();
            if state.machine.run.hashes_reads {
                let (mutation_count, frame) =
                    (state.thread().mutation_count, state.machine.thread_mut().frame());
                // An iteration that changed guarded data passes on more than `carried`.
                entry.take_if(|(_, before)| *before != mutation_count);
                let (read_hash, _) = *entry.get_or_insert((frame.read_hash, mutation_count));
                frame.read_hash = digest((read_hash, &carried));
            }
            if state.count_access() {
                self.abort();
            }
            drop(state);
            match step(carried) {
                ControlFlow::Continue(next) => carried = next,
                ControlFlow::Break(result) => return result,
            }
        }
    }

    /// Finds a word for an access, after a scheduling point if it is shared and `point` is given.
    /// An invalid address ends the execution.
    #[inline]
    fn resolve_address(&self, address: usize, point: Option<Location>) -> WordIndex {
        let mut state = self.state();
        let machine = &mut state.machine;
        let index = machine.heap.find(address);
        if let Some(location) = point
            && machine.is_concurrent()
            && index
                .map(|it| machine.heap.allocation(it))
                .is_none_or(|it| it.is_shared || !it.is_live)
        {
            drop(state);
            self.yield_before(location);
            state = self.state();
        } else if machine.count_optional_point() {
            drop(state);
            self.0.scheduler.take_optional_point(Location::word(address));
            state = self.state();
        }
        if let Some(index) = index
            && state.machine.heap.allocation(index).is_live
            && (state.find_unordered_writer(index).is_none()
                || !state.is_transparent
                || state.is_weak_slot(index, address))
            && !state.count_access()
        {
            return index;
        }
        state.report_invalid_access(address, index);
        self.abort()
    }
}

fn get_thread_word_index(address: usize) -> Option<usize> {
    Some(address.wrapping_sub(THREAD_WORDS_ADDRESS) / WORD).filter(|&index| index < THREAD_WORDS)
}
