//! Which allocations other threads may reach. Only those need scheduling points.
//!
//! A scenario shares whatever it stores. A compiled program stores to its own stack all the time, so
//! there a pointer is shared only when what holds it is.

use archeck_engine::{Mode, WordIndex, is_sparse_address, strip_tag};
use archeck_reference::{ObjectId, Value};
use smallvec::{SmallVec, smallvec};

use super::State;
use super::contents::Referent;
use super::objects::Placement;
use crate::entry_points::get_object;
use crate::program::{MemoryKind, Shape};

impl State {
    /// Marks the allocation around `address` as shared, and in a compiled program all that it reaches.
    #[inline]
    pub fn share_address(&mut self, address: usize) {
        if !self.machine.heap.is_sparse {
            self.machine.share(address);
        } else if self.machine.heap.find_allocation(address).is_some_and(|(_, it)| !it.is_shared) {
            self.share_reachable(smallvec![address]);
        }
    }

    /// `bits` were stored to the word at `index`.
    #[inline]
    pub fn share_stored(&mut self, index: WordIndex, bits: u64, mode: Mode) {
        let heap = &self.machine.heap;
        if heap.is_sparse && heap.allocation(index).is_shared {
            self.share_address(strip_tag(bits) as usize);
        } else if !heap.is_sparse && mode != Mode::Plain {
            self.share_address(bits as usize);
        }
    }

    /// Whether no other thread of a compiled program can change or free an object: it is a global
    /// block, or the block of the running job. Reading it then needs no scheduling point.
    #[inline]
    pub fn is_stable(&self, id: ObjectId) -> bool {
        let object = &self.objects[id];
        let is_global_block =
            object.placement == Placement::Constant && matches!(object.shape, Shape::Record(_));
        self.machine.heap.is_sparse
            && (is_global_block || self.thread().owned_block == Value::Object(id))
    }

    pub fn is_shared_owner(&self, owner: Value) -> bool {
        get_object(owner).is_none_or(|id| self.machine.is_shared(self.objects[id].address))
    }

    /// Shares what an owner's contents refer to, if the owner is shared.
    pub fn share_contents(&mut self, owner: Value) {
        if self.is_shared_owner(owner) {
            let mut pending = SmallVec::new();
            self.push_references(owner, &mut pending);
            self.share_reachable(pending);
        }
    }

    fn push_references(&self, owner: Value, pending: &mut SmallVec<[usize; 8]>) {
        self.contents
            .visit_references(owner, &mut |_, _, it| pending.push(self.get_referent_bits(it)));
    }

    fn share_reachable(&mut self, mut pending: SmallVec<[usize; 8]>) {
        while let Some(address) = pending.pop() {
            let Some((start, _)) = self.machine.heap.find_allocation(address) else { continue };
            if !self.machine.heap.share(start) {
                continue;
            }
            self.machine.publish(start);
            self.register_local(start);
            let heap = &self.machine.heap;
            let words = (0..heap.allocation(start).words)
                .map(|it| strip_tag(heap.word(start.offset(it)).bits));
            pending.extend(words.filter(|&bits| is_sparse_address(bits)).map(|bits| bits as usize));
            if let Some(id) = heap.allocation(start).object {
                self.push_references(Value::Object(id), &mut pending);
            }
        }
    }

    /// Gives an id to a local variable, which most never need.
    pub fn register_local(&mut self, start: WordIndex) {
        let allocation = self.machine.heap.allocation(start);
        if allocation.object.is_none() && !allocation.is_dynamic {
            let (address, shape) =
                (allocation.address, Shape::Memory(MemoryKind::Local, allocation.label));
            self.register(address, address, shape, Placement::Stack);
        }
    }

    pub fn get_referent_bits(&self, referent: Referent) -> usize {
        match referent {
            Referent::Value(value) => self.objects.get_bits(value),
            Referent::Bits(bits) => bits as usize,
        }
    }

    pub fn get_referent_value(&self, referent: Referent) -> Value {
        match referent {
            Referent::Value(value) => value,
            Referent::Bits(bits) => self.objects.identify(bits as usize),
        }
    }
}
