//! Zeroing weak references.

use super::{LoadMode, Misuse, Outcome, Phase, Step, StepError, Transition, misuse};
use crate::{FaultKind, ObjectId, Slot, Value};

impl Transition<'_> {
    /// The test for a dying object is a step before the store, so the caller must keep it alive.
    pub fn check_weak(&mut self, slot: Slot, value: Value, fresh: bool, or_nil: bool) -> Outcome {
        self.object(slot.owner)?;
        let dying = self.touch(value)?.filter(|(_, object)| object.phase != Phase::Live);
        let value = match dying {
            None => value,
            Some(_) if or_nil || !self.profile.traps_weak_to_deallocating => Value::Nil,
            Some((id, _)) => {
                let kind = FaultKind::WeakToDeallocating;
                return Err(StepError::Misuse(Misuse { kind, object: Some(id), must_trap: true }));
            }
        };
        self.set_result(value);
        self.push([Step::StoreWeak { slot, value, fresh }]);
        Ok(())
    }

    pub fn store_weak(&mut self, slot: Slot, value: Value, fresh: bool) -> Outcome {
        if let Some((id, object)) = self.touch(value)?
            && object.phase >= Phase::Disposing
        {
            return Err(misuse(FaultKind::WeakToDeallocating, id));
        }
        if !fresh {
            self.unregister(slot)?;
        }
        self.register(slot, value)
    }

    pub fn load_weak(&mut self, slot: Slot, mode: LoadMode) -> Outcome {
        let mut value = self.read(slot)?;
        if self.touch(value)?.is_some_and(|(_, object)| object.phase != Phase::Live) {
            value = Value::Nil;
        }
        self.retain(value)?;
        match mode {
            LoadMode::Retained => self.set_result(value),
            LoadMode::Autoreleased => {
                self.set_result(value);
                self.push([Step::Autorelease(value)]);
            }
            LoadMode::CopiedTo(slot) => {
                self.push([Step::StoreWeak { slot, value, fresh: true }, Step::Release(value)]);
            }
        }
        Ok(())
    }

    /// The registration moves with no retain, even if the object is dying.
    pub fn move_weak(&mut self, to: Slot, from: Slot) -> Outcome {
        let value = self.read(from)?;
        self.register(to, value)?;
        self.unregister(from)?;
        self.write(from, Value::Nil)
    }

    /// Writes the slot. Only what can die is registered.
    fn register(&mut self, slot: Slot, value: Value) -> Outcome {
        let target = self.touch(value)?;
        self.write(slot, value)?;
        if let Some((id, object)) = target
            && object.kind.is_counted()
        {
            self.state.referrers.insert((id, slot), ());
        }
        Ok(())
    }

    /// Leaves the slot's bits as they are, and does not touch the object that they name.
    pub fn unregister(&mut self, slot: Slot) -> Outcome {
        if let Value::Object(id) = self.read(slot)? {
            self.state.referrers.remove((id, slot));
        }
        Ok(())
    }

    /// A slot that went away while it was registered is the program's fault, here and not before.
    pub fn zero_weak_slots(&mut self, id: ObjectId) -> Outcome {
        while let Some(slot) = { self.state.referrers(id, ObjectId::FIRST).next() } {
            if self.read(slot)? == Value::Object(id) {
                self.write(slot, Value::Nil)?;
            }
            self.state.referrers.remove((id, slot));
        }
        Ok(())
    }
}
