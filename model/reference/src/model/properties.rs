//! Strong stores and accessors. None is one step: that is what lets a program race.

use super::{Outcome, State, Step, Transition};
use crate::{Site, Slot, Value};

impl State {
    /// Each slot has a property lock of its own. A runtime that shares them only waits more.
    pub fn is_locked(&self, slot: Slot) -> bool {
        self.active.iter().any(|&id| self.threads[usize::from(id)].lock == Some(slot))
    }
}

impl Transition<'_> {
    pub fn store_strong(&mut self, slot: Slot, value: Value, sentinel: bool) -> Outcome {
        let old = self.read(slot)?;
        if old != value {
            self.push([Step::Retain(value), Step::Write(slot, value), Step::Release(old)]);
            if sentinel {
                self.push([Step::Write(slot, Value::Sentinel)]);
            }
        }
        Ok(())
    }

    /// The equality test takes no lock, even for an atomic property.
    pub fn set_property(&mut self, slot: Slot, value: Value, atomic: bool, force: bool) -> Outcome {
        if self.read(slot)? != value || force {
            self.push([Step::Retain(value), Step::Exchange { slot, value, atomic }]);
        }
        Ok(())
    }

    pub fn exchange(&mut self, slot: Slot, value: Value, atomic: bool) -> Outcome {
        let old = self.read(slot)?;
        self.thread_mut().lock = atomic.then_some(slot);
        self.push([Step::Write(slot, value), Step::Release(old)]);
        Ok(())
    }

    pub fn write_and_unlock(&mut self, slot: Slot, value: Value) -> Outcome {
        self.thread_mut().lock = None;
        self.write(slot, value)
    }

    pub fn get(&mut self, slot: Slot, site: Site) -> Outcome {
        let value = self.read(slot)?;
        self.set_result(value);
        self.thread_mut().lock = Some(slot);
        self.push([Step::Retain(value), Step::Unlock, Step::Park(value, site)]);
        Ok(())
    }
}
