//! Associated objects, and the order in which a dying object is torn down.

use super::{ExpectedEvent, Outcome, Phase, Step, Transition, misuse};
use crate::{Association, Callback, FaultKind, Holding, Latitude, ObjectId, Value};

impl Transition<'_> {
    pub fn associate(&mut self, owner: Value, new: Association) -> Outcome {
        if let Some((id, object)) = self.touch(owner)?
            && object.phase == Phase::Detached
        {
            return Err(misuse(FaultKind::UseAfterFree, id));
        }
        let old = self.state.associations.remove((owner, new.key));
        if new.value != Value::Nil {
            self.state.associations.insert((owner, new.key), new);
        }
        if let Some(old) = old.filter(|old| old.holding != Holding::Assign) {
            self.push([Step::Release(old.value)]);
        }
        // A runtime may mark the owner after it has stored the value.
        self.push([Step::Touch(owner)]);
        Ok(())
    }

    pub fn get_associated(&mut self, owner: Value, key: u32) -> Outcome {
        self.touch(owner)?;
        let Some(&found) = self.state.associations.get((owner, key)) else { return Ok(()) };
        self.set_result(found.value);
        match (found.holding, self.profile.getter_autorelease) {
            (Holding::Assign, _) => {}
            (_, Latitude::Loose) => self.add_uncertain_count(found.value),
            (_, Latitude::Exact) if found.atomic => {
                self.retain(found.value)?;
                self.push([Step::Autorelease(found.value)]);
            }
            (_, Latitude::Exact) => {}
        }
        Ok(())
    }

    /// Takes all of an owner's associations at once, and then releases them. A `dying` owner does
    /// so until it finds none, since a value's dealloc can add more.
    pub fn detach(&mut self, owner: Value, dying: bool) -> Outcome {
        let object = self.touch(owner)?;
        let detached: Vec<_> = self.state.associations_of(owner).collect();
        match object {
            Some((id, _)) if dying && detached.is_empty() => {
                self.object_mut(id)?.phase = Phase::Detached;
            }
            _ if dying => self.push([Step::Detach { owner, dying }]),
            _ => {}
        }
        let mut releases = 0;
        for association in detached.into_iter().rev() {
            self.state.associations.remove((owner, association.key));
            if association.holding != Holding::Assign {
                self.push([Step::Release(association.value)]);
                releases += 1;
            }
        }
        if releases > 1 && self.profile.association_order == Latitude::Loose {
            self.push([Step::ChooseOrder(releases)]);
        }
        Ok(())
    }

    pub fn choose_order(&mut self, step_count: u32, choice: u32) {
        let steps = &mut self.thread_mut().steps;
        let mut skipped: Vec<_> = (0..=choice).filter_map(|_| steps.pop()).collect();
        let chosen = skipped.pop();
        skipped.into_iter().rev().for_each(|step| steps.push(step));
        if step_count > 2 {
            steps.push(Step::ChooseOrder(step_count - 1));
        }
        chosen.into_iter().for_each(|step| steps.push(step));
    }

    /// Destructors, associations, weak references, and then the memory.
    ///
    /// The object ends with the zeroing, a step before its free is seen: the runtime forgets its
    /// side-table entry there, and can no longer tell that it is dying. The zeroing needs no other
    /// position under a loose profile, because a weak load of a dying object gives nil either way.
    pub fn dispose(&mut self, id: ObjectId, destructors: u32, detach_first: bool) -> Outcome {
        self.object_mut(id)?.phase = Phase::Disposing;
        let owner = Value::Object(id);
        if self.profile.frees_observed {
            self.expect(ExpectedEvent::Freed(id));
        }
        self.push([Step::Detach { owner, dying: true }, Step::End(id)]);
        for remaining in 0..destructors {
            self.expect(ExpectedEvent::Enter(Callback::Destruct { object: id, remaining }));
        }
        if detach_first {
            self.push([Step::Detach { owner, dying: false }]);
        }
        Ok(())
    }
}
