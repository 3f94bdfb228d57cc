//! Copying: of values, of blocks, and of `__block` cells to the heap.

use super::{ExpectedEvent, Kind, Outcome, Step, Transition};
use crate::{Callback, ObjectId, Slot, Value};

/// The slot that names a stack cell's heap copy. It is nil while the cell forwards to itself.
pub fn forwarding(cell: ObjectId) -> Slot {
    Slot { owner: cell, index: u32::MAX }
}

impl Transition<'_> {
    pub fn copy(&mut self, value: Value, blocks_only: bool) -> Outcome {
        match self.touch(value)? {
            Some((id, object)) if object.kind == Kind::StackBlock => {
                self.expect(ExpectedEvent::CopyHelper(id));
            }
            Some((id, object)) if !object.kind.is_block() && !blocks_only => {
                self.expect(ExpectedEvent::Enter(Callback::Copy(id)));
            }
            _ => {
                self.retain(value)?;
                self.set_result(value);
            }
        }
        Ok(())
    }

    pub fn forwarded(&self, cell: ObjectId) -> Outcome<ObjectId> {
        Ok(match self.read(forwarding(cell))? {
            Value::Object(copy) => copy,
            _ => cell,
        })
    }

    /// Nothing guards a promotion, so two threads that both find a cell on the stack both copy it.
    pub fn retain_cell(&mut self, cell: ObjectId) -> Outcome {
        let current = self.forwarded(cell)?;
        if current == cell && self.object(cell)?.kind == Kind::StackCell {
            self.expect(ExpectedEvent::CopyHelper(cell));
        } else {
            self.set_result(Value::Object(current));
            self.push([Step::Retain(Value::Object(current))]);
        }
        Ok(())
    }

    pub fn release_cell(&mut self, cell: ObjectId) -> Outcome {
        let current = self.forwarded(cell)?;
        self.push([Step::Release(Value::Object(current))]);
        Ok(())
    }

    /// Makes the heap copy of a stack block or cell, as its copy helper starts.
    pub fn copy_to_heap(&mut self, to: ObjectId, from: ObjectId) -> Outcome {
        if self.object(from)?.kind == Kind::StackCell {
            // One count is the block's, and the other is the enclosing scope's.
            self.add_object(to, Kind::HeapCell, 2);
            return self.write(forwarding(from), Value::Object(to));
        }
        self.add_object(to, Kind::HeapBlock, 1);
        let captures: Vec<_> = self.state.slots_of(from).collect();
        let copy_capture = |(slot, value)| self.write(Slot { owner: to, ..slot }, value);
        captures.into_iter().try_for_each(copy_capture)
    }
}
