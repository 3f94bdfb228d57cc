//! Each object's id, address, shape and phase.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use archeck_base::{Heap, NameId, RecordId};
use archeck_engine::{Location, Origin, Touch, digest};
use archeck_reference::{Event, ObjectId, Slot, ThreadId, Value};
use archeck_runtime::{STORE_SENTINEL, WORD};
use rustc_hash::FxHashMap;

use super::State;
use crate::limits::{self, Limit};
use crate::program::{FoundationClass, MemoryKind, Shape};
use crate::trace::{Action, Word};
use crate::{End, locations};

/// The globals are the first thing that the main thread lays out.
pub const GLOBALS: ObjectId = ObjectId { thread: 0, serial: 0 };

/// What `wild()` points to: aligned, not tagged in any layout, and never allocated.
const WILD: usize = 0x0bad_beef_0000;

/// An immortal object, by what the program calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    String(NameId),
    EmptyArray,
    Block(RecordId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Placement {
    Heap,
    Stack,
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Live,
    Deallocating,
    Freed,
}

#[derive(Debug)]
pub struct Object {
    pub address: usize,
    /// The address of its first slot.
    pub slots: usize,
    pub shape: Shape,
    pub placement: Placement,
    pub phase: Phase,
    pub origin: Origin,
    /// Its number in reports.
    pub number: u32,
    /// Whether the judge knows of it. Untyped memory is announced when it first has a slot.
    pub is_announced: bool,
    /// The front end's number for a class that was set at run time, in place of its shape's.
    pub class_override: Option<u32>,
    /// A stack cell's heap copy, which calls on it concern in the model whatever the runtime touches.
    pub promoted: Option<ObjectId>,
}

#[derive(Debug, Default)]
pub struct Objects {
    by_thread: Vec<Vec<Object>>,
    /// The latest value to have had these bits.
    by_bits: FxHashMap<usize, Value>,
    /// Each tagged value's class and text.
    pub tagged: FxHashMap<u64, (FoundationClass, Rc<str>)>,
    /// Which object some bits pointed to when they were stored, if addresses can be reused.
    pointer_identities: FxHashMap<(Holder, usize), Value>,
    pub constants: FxHashMap<Constant, ObjectId>,
    /// The words of a compiled program that the judge follows, and whether each is a weak slot.
    pub named_slots: FxHashMap<Slot, bool>,
    /// The address that each of a compiled program's association keys stands for, from key 1.
    pub key_addresses: Vec<u64>,
    /// Whether any bits with the top one set are a tagged value, registered or not.
    pub accepts_any_tagged: bool,
    total_count: u32,
    numbered_count: u32,
    /// How many counted objects are live or deallocating, and the most so far.
    pub alive_count: u32,
    pub peak: u32,
    /// The sum of the hashes of the changes so far.
    pub hash: u64,
}

/// Where a pointer can be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Slot(Slot),
    /// An association, by its owner and key.
    Key(Value, u32),
}

impl Index<ObjectId> for Objects {
    type Output = Object;

    #[inline]
    fn index(&self, id: ObjectId) -> &Object {
        &self.by_thread[usize::from(id.thread)][id.serial as usize]
    }
}

impl IndexMut<ObjectId> for Objects {
    #[inline]
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.by_thread[usize::from(id.thread)][id.serial as usize]
    }
}

impl Phase {
    /// Whether the object at `address` has reached this phase.
    pub(crate) fn get_location(self, address: usize) -> Location {
        if self == Self::Freed {
            Location::existence(address)
        } else {
            locations::deallocation(address)
        }
    }
}

impl Object {
    pub fn classify_word(&self, id: ObjectId, address: usize) -> Word {
        if address >= self.slots {
            Word::Slot(Slot { owner: id, index: ((address - self.slots) / WORD) as u32 })
        } else if address == self.address {
            Word::Isa(id)
        } else {
            Word::Other(id, address.wrapping_sub(self.address) as isize)
        }
    }
}

impl Objects {
    pub fn reset(&mut self) {
        self.by_thread.iter_mut().for_each(Vec::clear);
        self.by_bits.clear();
        self.tagged.clear();
        self.pointer_identities.clear();
        self.constants.clear();
        self.named_slots.clear();
        self.key_addresses.clear();
        (self.total_count, self.numbered_count, self.alive_count, self.peak, self.hash) =
            (0, 0, 0, 0, 0);
    }

    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        (0..).zip(&self.by_thread).flat_map(|(thread, objects)| {
            (0..).zip(objects).map(move |(serial, object)| (ObjectId { thread, serial }, object))
        })
    }

    /// The id that a thread's next object will have.
    pub fn get_next_id(&self, thread: ThreadId) -> ObjectId {
        let serial = self.by_thread.get(usize::from(thread)).map_or(0, |own| own.len() as u32);
        ObjectId { thread, serial }
    }

    /// The bits that stand for a value.
    #[inline]
    pub fn get_bits(&self, value: Value) -> usize {
        match value {
            Value::Nil => 0,
            Value::Bits(bits) => bits as usize,
            Value::Object(id) => self[id].address,
            Value::Wild => WILD,
            Value::Sentinel => STORE_SENTINEL,
        }
    }

    /// The value that a pointer's bits stand for now.
    #[inline]
    pub fn identify(&self, bits: usize) -> Value {
        match bits {
            0 => Value::Nil,
            STORE_SENTINEL => Value::Sentinel,
            _ if self.accepts_any_tagged && (bits as i64) < 0 => Value::Bits(bits as u64),
            _ => self.by_bits.get(&bits).copied().unwrap_or(Value::Wild),
        }
    }

    /// Registers `bits` as a value that is not a pointer to memory.
    pub fn register_bits(&mut self, bits: usize) -> Value {
        self.by_bits.insert(bits, Value::Bits(bits as u64));
        Value::Bits(bits as u64)
    }

    #[inline]
    pub fn get_slot_address(&self, slot: Slot) -> usize {
        self[slot.owner].slots + slot.index as usize * WORD
    }

    /// Adds a change to the hash.
    #[inline]
    pub fn add_to_hash(&mut self, value: impl std::hash::Hash) {
        self.hash = self.hash.wrapping_add(digest(value));
    }
}

impl State {
    /// Whether `peak` counts such an object.
    fn is_in_peak(&self, shape: Shape, placement: Placement) -> bool {
        placement == Placement::Heap && !self.program.is_cell(shape)
    }

    /// Whether reports give such an object a number.
    pub fn is_numbered(&self, shape: Shape, placement: Placement) -> bool {
        match shape {
            Shape::Memory(kind, _) => kind == MemoryKind::Heap,
            _ => placement != Placement::Constant && !self.program.is_storage(shape),
        }
    }

    /// Gives an id to something that was just laid out or allocated.
    pub fn register(
        &mut self,
        address: usize,
        slots: usize,
        shape: Shape,
        placement: Placement,
    ) -> ObjectId {
        let (thread, origin) = (self.machine.current, self.get_origin());
        let is_memory = matches!(shape, Shape::Memory(..));
        let is_in_peak = self.is_in_peak(shape, placement);
        let is_numbered = self.is_numbered(shape, placement);
        self.machine.mark_asymmetric(thread);
        let objects = &mut self.objects;
        if objects.by_thread.len() <= usize::from(thread) {
            objects.by_thread.resize_with(usize::from(thread) + 1, Vec::new);
        }
        objects.total_count += 1;
        objects.numbered_count += u32::from(is_numbered);
        objects.alive_count += u32::from(is_in_peak);
        objects.peak = objects.peak.max(objects.alive_count);
        let own = &mut objects.by_thread[usize::from(thread)];
        let id = ObjectId { thread, serial: own.len() as u32 };
        own.push(Object {
            address,
            slots,
            shape,
            placement,
            phase: Phase::Live,
            origin,
            number: objects.numbered_count,
            is_announced: !is_memory,
            class_override: None,
            promoted: None,
        });
        if !is_memory {
            objects.by_bits.insert(address, Value::Object(id));
        }
        objects.add_to_hash((id, address, shape));
        if let Some(index) = self.machine.heap.find(address) {
            let allocation = self.machine.heap.allocation_mut(index);
            (allocation.object, allocation.is_watched) = (Some(id), false);
            // A literal's header is written by the program, and any other by the runtime.
            allocation.protected_size =
                if placement == Placement::Stack { 0 } else { slots.saturating_sub(address) as u8 };
        }
        if is_in_peak && self.program.code.reads_peak {
            self.machine.touch(locations::PEAK, Touch::Write);
        }
        if self.objects.total_count > limits::OBJECTS {
            self.end_execution(End::CutShort(Limit::Objects));
        }
        id
    }

    /// Records that a value is being stored where other threads may find it. A store to the host's
    /// memory shares it only when it happens, which saves the scheduling points until then.
    #[inline]
    pub fn record_escape(&mut self, holder: Holder, value: Value) {
        if let Value::Object(_) = value {
            if !(self.is_transparent && matches!(holder, Holder::Slot(_))) {
                self.share_value(value);
                self.record_pointer_identity(holder, value);
            }
            self.run.is_settled &= !matches!(holder, Holder::Slot(slot) if slot.owner == GLOBALS);
        }
    }

    /// Records which object a holder's bits stand for. Until they are stored, the same bits may be
    /// there already for an object that had the address before.
    #[inline]
    pub fn record_pointer_identity(&mut self, holder: Holder, value: Value) {
        if let Value::Object(id) = value
            && self.reuses_addresses()
        {
            self.objects.pointer_identities.insert((holder, self.objects[id].address), value);
        }
    }

    /// The value that was stored in `holder` with these bits, whatever has its address now.
    #[inline]
    pub fn resolve_pointer_identity(&self, holder: Holder, bits: usize) -> Value {
        let identity = self.objects.pointer_identities.get(&(holder, bits));
        identity.copied().unwrap_or_else(|| self.objects.identify(bits))
    }

    #[inline]
    pub fn reuses_addresses(&self) -> bool {
        self.machine.heap.policy == Heap::Reuse
            || !self.is_transparent
            || self.run.variant.address_reuse.is_some()
    }

    pub fn set_phase(&mut self, id: ObjectId, phase: Phase) {
        if self.objects[id].phase == Phase::Live {
            self.log_lifetime_access(id, true);
        }
        self.objects[id].phase = phase;
        self.objects.add_to_hash((id, phase));
        let Object { address, shape, placement, .. } = self.objects[id];
        if self.machine.run.tracks_effects && self.machine.is_shared(address) {
            self.machine.touch(phase.get_location(address), Touch::Write);
        }
        if phase == Phase::Freed {
            self.run.collection_accesses.remove(&id);
            if self.run.variant.address_reuse.is_some_and(|reuse| reuse.old == id) {
                self.machine.touch(locations::REUSED_OBJECT, Touch::Write);
            }
        }
        if phase == Phase::Freed && self.is_in_peak(shape, placement) {
            self.objects.alive_count -= 1;
            if self.program.code.reads_peak {
                self.machine.touch(locations::PEAK, Touch::Write);
            }
        }
    }

    /// The object is freed. The judge is told if its profile observes frees.
    pub fn mark_freed(&mut self, id: ObjectId) {
        if self.objects[id].phase != Phase::Freed {
            self.set_phase(id, Phase::Freed);
            if self.profile.frees_observed {
                self.emit_event(Event::Freed(id));
            }
        }
    }

    /// Marks a value's object, if it has one, as one that other threads may reach.
    #[inline]
    pub fn share_value(&mut self, value: Value) {
        if let Value::Object(id) = value {
            self.share_address(self.objects[id].address);
        }
    }

    /// A stack record has gone out of scope, or untyped memory is freed.
    pub fn end_scope(&mut self, id: ObjectId) {
        if let Some(index) = self.machine.heap.find(self.objects[id].address) {
            self.machine.free(index);
        }
        self.set_phase(id, Phase::Freed);
        if self.objects[id].placement == Placement::Heap {
            self.record_action(|_| Some(Action::Event(Event::Freed(id))));
        } else {
            self.record_action(|_| Some(Action::Event(Event::ScopeEnded(id))));
        }
        if self.objects[id].is_announced {
            self.emit_unrecorded_event(Event::ScopeEnded(id));
        }
    }
}
