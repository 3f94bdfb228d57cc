//! The rules for accesses to objects: race notes, and the orderings that a runtime must provide.

use std::sync::atomic::Ordering;

use archeck_base::Ownership;
use archeck_engine::{Access, Location, Mode, Touch, WordIndex};
use archeck_reference::{Call, Event, ObjectId, RuntimeFault, Slot, ThreadId, Value};
use archeck_runtime::WORD;

use super::objects::{GLOBALS, Holder, Object, Placement};
use super::{Condition, State};
use crate::entry_points::get_operands;
use crate::finding::{Breach, Race, merge_race};
use crate::locations;
use crate::trace::{Action, Operation, Word};

impl State {
    #[cold]
    pub fn report_invalid_access(&mut self, address: usize, index: Option<WordIndex>) {
        self.machine.touch(Location::word(address), Touch::Read);
        let Some(index) = index else {
            let (fault, description) =
                (RuntimeFault::TouchedWild, "touched memory that is not allocated");
            return self.blame_runtime_fault(fault, Breach::Memory, None, description);
        };
        let allocation = self.machine.heap.allocation(index);
        match (allocation.is_live, allocation.object) {
            (true, object) => {
                let writer =
                    self.get_thread_name(self.find_unordered_writer(index).unwrap_or_default());
                let description =
                    format!("let a thread reach memory with no order after {writer} wrote it");
                self.report_breach(Breach::Ordering, object, &description);
            }
            // Outside any call, the program itself was reading the object.
            (false, Some(object)) if self.get_running_call().is_none() => {
                self.emit_event(Event::Use(Value::Object(object)));
            }
            (false, Some(object)) => {
                self.report_freed_access(object, |it| format!("touched {it} after it was freed"));
            }
            (false, None) => {
                self.report_breach(Breach::Memory, None, "touched memory that it had freed")
            }
        }
    }

    /// The runtime accessed a freed object. `describe` is given its label.
    pub fn report_freed_access(&mut self, object: ObjectId, describe: impl FnOnce(&str) -> String) {
        self.announce_call();
        self.record_action(|_| Some(Action::FreedAccess(object)));
        let (fault, description) =
            (RuntimeFault::TouchedDead(object), describe(&self.get_label(object)));
        self.blame_runtime_fault(fault, Breach::Memory, Some(object), &description);
    }

    /// The thread that initialized or plainly wrote a word, if the running one is not ordered after that.
    #[inline]
    pub fn find_unordered_writer(&self, index: WordIndex) -> Option<ThreadId> {
        let (machine, allocation) = (&self.machine, self.machine.heap.allocation(index));
        // A compiled program may publish a pointer with no ordering, which is not the runtime's fault.
        if !allocation.is_shared || machine.heap.is_sparse {
            None
        } else if !machine.order.is_after(machine.current, allocation.published) {
            Some(allocation.published.thread)
        } else if self.is_builtin {
            None
        } else {
            machine.find_unordered_store(index, |store| store.is_plain)
        }
    }

    #[inline]
    pub fn load(&mut self, index: WordIndex, address: usize, mode: Mode) -> u64 {
        if mode != Mode::Plain && self.machine.is_ordered(index) {
            self.check_race(index, address, mode, None);
        }
        let bits = self.machine.load(index, address, mode);
        self.record_access(Operation::Load(get_ordering(mode)), index, address, bits);
        bits
    }

    #[inline]
    pub fn store(&mut self, index: WordIndex, address: usize, bits: u64, mode: Mode) {
        let old = self.machine.heap.replace(index, bits);
        self.record_write();
        self.share_stored(index, bits, mode);
        if mode != Mode::Plain
            && self.reuses_addresses()
            && let Some(Word::Slot(slot)) = self.classify_word(index, address)
        {
            let value = self.objects.identify(bits as usize);
            self.record_pointer_identity(Holder::Slot(slot), value);
        }
        if self.machine.is_ordered(index) {
            self.record_change(index, address, [old, bits]);
            if mode == Mode::Plain && self.is_builtin {
                // The built-in runtime writes plainly only to initialize a whole allocation.
                self.machine.publish(index);
            } else {
                self.check_race(index, address, mode, Some(old));
                // A call that was given no slot has found this one in a table.
                let is_zeroing = bits == 0
                    && matches!(mode, Mode::Atomic(_))
                    && self.get_innermost_call().is_some_and(|it| get_operands(it).0 == [None; 2]);
                if is_zeroing {
                    self.log_weak_access(address, true);
                }
                // A slot's destruction is compared with its last zeroing alone, so that must follow any other.
                if is_zeroing && self.is_transparent && self.is_weak_slot(index, address) {
                    self.check_order_after_zeroing(index, "zeroed");
                }
                let origin = self.get_origin();
                self.machine.order_store(index, address, mode, is_zeroing, origin);
            }
        }
        self.record_access(Operation::Store(get_ordering(mode)), index, address, bits);
    }

    /// A read-modify-write that stores `new`, or else a failed one, which is a relaxed load.
    #[inline]
    pub fn update(&mut self, index: WordIndex, address: usize, new: Option<u64>, order: Ordering) {
        let Some(new) = new else {
            let bits = self.machine.load(index, address, Mode::Atomic(Ordering::Relaxed));
            return self.record_access(Operation::FailedSwap, index, address, bits);
        };
        let old = self.machine.heap.replace(index, new);
        self.machine.hash_observed_value(old);
        self.record_write();
        self.share_stored(index, new, Mode::Atomic(order));
        if self.machine.is_ordered(index) {
            let object = self.record_change(index, address, [old, new]);
            if object.is_some_and(|it| self.is_only_releasing(it)) {
                self.machine.record_release(index);
            }
            self.machine.order_update(index, address, order);
        }
        self.record_access(Operation::Swap(order), index, address, new);
    }

    /// Records the effects of a write, and returns the object if the word is one of its headers.
    #[inline]
    pub fn record_change(
        &mut self,
        index: WordIndex,
        address: usize,
        bits: [u64; 2],
    ) -> Option<ObjectId> {
        self.machine.touch(Location::word(address), Touch::Write);
        let Some(Word::Isa(object) | Word::Other(object, _)) = self.classify_word(index, address)
        else {
            if self.machine.run.tracks_effects {
                for bits in bits {
                    self.machine.touch(locations::equality(address, bits), Touch::Write);
                }
            }
            return None;
        };
        let address = self.objects[object].address;
        let call = self.thread_mut().calls.last_mut();
        if let Some(call) = call.filter(|it| it.changed.last() != Some(&address)) {
            call.changed.push(address);
        }
        Some(object)
    }

    /// Whether all that the innermost call can do to `object`'s count is to lower it.
    pub fn is_only_releasing(&self, object: ObjectId) -> bool {
        let object = Value::Object(object);
        self.get_innermost_call().is_some_and(|call| match call {
            Call::Release(_)
            | Call::ReleaseCell(_)
            | Call::ClaimReturned { .. }
            | Call::PopPool { .. }
            | Call::ExitThread
            | Call::RemoveAssociations(_)
            | Call::Dispose { .. } => true,
            Call::StoreStrong { value, .. } | Call::SetProperty { value, .. } => value != object,
            Call::SetAssociated { owner, value, .. } => value != object && owner != object,
            _ => false,
        })
    }

    /// Checks that an object's teardown is ordered after every other thread's release of it.
    pub fn check_releases(&mut self, object: ObjectId) {
        let (heap, current) = (&mut self.machine.heap, self.machine.current);
        let releases = match heap.find(self.objects[object].address) {
            Some(index) => std::mem::take(&mut heap.allocation_mut(index).releases),
            None => self.run.external.releases.remove(&object).unwrap_or_default(),
        };
        // A release after the last one is the program's race with the dealloc.
        let mut earlier = releases.iter().take_while(|it| it.thread != current);
        if let Some(release) = earlier.find(|it| !self.machine.order.is_after(current, **it))
            && self.is_only_releasing(object)
        {
            let (label, other) = (self.get_label(object), self.get_thread_name(release.thread));
            let description =
                format!("deallocated {label} with no order after its release by {other}");
            self.report_breach(Breach::Ordering, Some(object), &description);
        }
    }

    /// Checks that the destruction of a weak slot, whose memory may be freed next, is ordered after
    /// its zeroing.
    pub fn check_zeroing(&mut self, slot: Slot) {
        if let Some(index) = self.machine.heap.find(self.objects.get_slot_address(slot)) {
            self.check_order_after_zeroing(index, "destroyed");
        }
    }

    fn check_order_after_zeroing(&mut self, index: WordIndex, verb: &str) {
        if let Some(thread) = self.machine.find_unordered_store(index, |store| store.is_zeroing) {
            let (owner, other) =
                (self.machine.heap.allocation(index).object, self.get_thread_name(thread));
            let description = format!("{verb} a weak slot with no order after {other} zeroed it");
            self.report_breach(Breach::Ordering, owner, &description);
        }
    }

    /// Whether a word is a global that only the main thread's own code writes, while that code waits
    /// for every other thread. Reading it then commutes with everything.
    #[inline]
    pub fn is_frozen(&self, owner: ObjectId, address: usize) -> bool {
        owner == GLOBALS
            && self.threads[0].condition == Condition::Join
            && !self.program.code.is_written_elsewhere[(address - self.objects[owner].slots) / WORD]
    }

    #[inline]
    fn classify_word(&self, index: WordIndex, address: usize) -> Option<Word> {
        let id = self.machine.heap.allocation(index).object?;
        Some(self.objects[id].classify_word(id, address))
    }

    /// A weak slot is reached through its registration, so its zeroing need not be ordered after
    /// the writes to the rest of its owner.
    #[cold]
    pub fn is_weak_slot(&self, index: WordIndex, address: usize) -> bool {
        let Some(Word::Slot(slot)) = self.classify_word(index, address) else { return false };
        let field = self.program.get_field(self.objects[slot.owner].shape, slot.index);
        field.is_some_and(|field| field.ownership == Ownership::Weak)
    }

    /// Adds a synchronized access to the conflict log, if one is being kept.
    #[inline]
    pub fn log_access(&mut self, location: Location, is_write: bool) {
        if self.run.conflicts.is_some() {
            self.log_access_at(self.machine.thread().position.point, location, 0, is_write, true);
        }
    }

    #[cold]
    fn log_access_at(
        &mut self,
        point: u32,
        location: Location,
        variant: u8,
        is_write: bool,
        is_synchronized: bool,
    ) {
        if let Some(mut log) = self.run.conflicts.take() {
            let (task, span) = (self.thread().task, self.get_span(self.machine.current));
            // A compiled program may be too long to search, so its atomic accesses are reversed too.
            let is_atomic = self.program.source.is_none()
                && matches!(
                    self.get_running_call(),
                    Some(Call::GetProperty { .. } | Call::SetProperty { atomic: true, .. })
                );
            // A scenario is small enough for all of its conflicts to be required.
            let is_synchronized = is_synchronized && self.program.source.is_some();
            log.record_access(
                &self.machine,
                Access { location, task, span, variant, is_write, is_atomic, is_synchronized },
                point,
            );
            self.run.conflicts = Some(log);
        }
    }

    /// Logs a compiled program's use of a shared object, or the last release, which conflicts with every use.
    #[inline]
    pub fn log_lifetime_access(&mut self, object: ObjectId, is_last_release: bool) {
        let Object { address, placement, .. } = self.objects[object];
        if self.run.conflicts.is_some()
            && self.program.source.is_some()
            && placement != Placement::Constant
            && self.machine.is_shared(address)
        {
            let point = self.machine.thread().position.point;
            self.thread_mut().release_point =
                if is_last_release { point } else { self.thread().release_point };
            self.log_access(Location::existence(address), is_last_release);
        }
    }

    /// Logs the runtime's access to a compiled program's weak slot. The last release decides its zeroing.
    #[inline]
    pub fn log_weak_access(&mut self, address: usize, is_write: bool) {
        if self.run.conflicts.is_some() && self.program.source.is_some() {
            let point = if is_write {
                self.thread().release_point
            } else {
                self.machine.thread().position.point + 1
            };
            self.log_access_at(point, locations::model(address), 0, is_write, true);
        }
    }

    /// Notes a race with the word's last store. `old` is what a store has just replaced.
    #[inline]
    pub fn check_race(&mut self, index: WordIndex, address: usize, mode: Mode, old: Option<u64>) {
        let is_programs = || {
            mode == Mode::Slot || self.program.source.is_some() && self.get_running_call().is_none()
        };
        if self.run.conflicts.is_some() && is_programs() {
            let bits = self.machine.heap.word(index).bits;
            // A race that replaces or stores no heap object may be harmless where another is not.
            let is_object = |bits: u64| u8::from(self.machine.heap.find(bits as usize).is_some());
            let variant = 2 * is_object(old.unwrap_or(0)) + is_object(bits);
            let (point, location) = (self.machine.thread().position.point, Location::word(address));
            let is_atomic = get_ordering(mode).is_some();
            self.log_access_at(point, location, variant, old.is_some(), is_atomic);
        }
        if let Some(store) = self.machine.find_racing_store(index, address, mode)
            && let Some(Word::Slot(slot)) = self.classify_word(index, address)
            && !self.has_ended()
        {
            let bits = self.machine.heap.word(index).bits;
            let values = [old.unwrap_or(bits), bits].map(|it| self.objects.identify(it as usize));
            let is_tagged = |it: &Value| match *it {
                // A compiled program's negative numbers have a tagged pointer's top bit.
                Value::Bits(_) if self.machine.heap.is_sparse => {
                    self.objects.named_slots.contains_key(&slot)
                }
                value => matches!(value, Value::Bits(_)),
            };
            let only_tagged = values.iter().any(is_tagged)
                && !values.iter().any(|it| matches!(it, Value::Object(_) | Value::Wild));
            let origins = [store.origin, self.get_origin()];
            let (spans, stacks) = (origins.map(|it| it.span), origins.map(|it| self.get_stack(it)));
            let race = Race {
                slot,
                name: self.get_field_name(slot.owner, address),
                spans,
                stacks,
                only_tagged,
            };
            merge_race(&mut self.run.races, race);
        }
    }

    #[inline]
    pub fn record_access(
        &mut self,
        operation: Operation,
        index: WordIndex,
        address: usize,
        bits: u64,
    ) {
        self.record_action(|state| {
            let word =
                state.classify_word(index, address).filter(|_| !state.thread().calls.is_empty())?;
            let value =
                matches!(word, Word::Slot(_)).then(|| state.objects.identify(bits as usize));
            Some(Action::Access { operation, word, bits, value })
        });
    }
}

fn get_ordering(mode: Mode) -> Option<Ordering> {
    if let Mode::Atomic(order) = mode { Some(order) } else { None }
}
