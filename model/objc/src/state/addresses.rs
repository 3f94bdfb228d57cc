//! Pointer comparison, whose result depends on which freed addresses the allocator reuses.
//!
//! A real allocator may give a new object any freed block of its size. The heap policies cover two
//! of those choices, so an execution records each comparison that another choice would change.

use archeck_engine::{Location, Touch};
use archeck_reference::ObjectId;

use super::State;
use super::objects::{Phase, Placement};
use crate::{AddressReuse, locations};

/// How many such pairs of objects an execution records.
const MAX_ADDRESS_REUSES: usize = 256;

impl State {
    /// Whether two objects at different addresses are heap allocations of one size.
    pub fn could_share_address(&self, left: ObjectId, right: ObjectId) -> bool {
        let get_size = |id: ObjectId| {
            let object = Some(&self.objects[id]).filter(|it| it.placement == Placement::Heap)?;
            Some(self.machine.heap.allocation(self.machine.heap.find(object.address)?).words)
        };
        self.objects[left].address != self.objects[right].address
            && get_size(left).is_some_and(|size| get_size(right) == Some(size))
    }

    pub fn record_address_dependency(&mut self, reuse: AddressReuse) {
        let AddressReuse { new, old } = reuse;
        if new.thread == old.thread && new.serial < old.serial {
            return;
        }
        self.machine.touch(Location::existence(self.objects[old].address), Touch::Read);
        let known = &mut self.run.dependencies.addresses;
        if self.objects[old].phase == Phase::Freed
            && known.len() < MAX_ADDRESS_REUSES
            && !known.contains(&reuse)
        {
            known.push(reuse);
        }
    }

    /// The object whose address the running thread's next object is to take.
    #[inline]
    pub fn get_reused_object(&self) -> Option<ObjectId> {
        let reuse = self.run.variant.address_reuse?;
        (reuse.new == self.objects.get_next_id(self.machine.current)).then_some(reuse.old)
    }

    /// Allocates at that object's address, if it is freed.
    #[inline]
    pub fn reuse_address(&mut self, size: usize) -> Option<usize> {
        let old = self.get_reused_object()?;
        self.machine.touch(locations::REUSED_OBJECT, Touch::Read);
        let is_made = old.serial < self.objects.get_next_id(old.thread).serial;
        self.machine.heap.reuse_quarantined(is_made.then(|| self.objects[old].address)?, size)
    }
}
