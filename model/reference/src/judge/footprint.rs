//! What one step or event reads and writes. Two that do not conflict can happen in either order.

use smallvec::SmallVec;

use crate::model::{Object, Phase, State, Step, forwarding};
use crate::{Callback, Event, ObjectId, Profile, Slot, ThreadId, Value};

/// A part of the state that threads share.
///
/// Steps that commute with each other "read" a resource, even if they change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// Whether the object is allocated, and so whether its weak slots have been zeroed.
    Memory(ObjectId),
    /// Whether the object lives, how it counts, and whether its count is at a bound.
    Liveness(ObjectId),
    /// Its releases, which conflict because any of them can be the last.
    Releases(ObjectId),
    /// Its exact count, which `retainCount` writes and counting reads.
    ExactCount(ObjectId),
    Associations(Value),
    Slot(Slot),
    /// Whether the slot holds exactly this value, which most writes do not change.
    Holds(Slot, Value),
    /// The acquisition of a slot's property lock.
    Lock(Slot),
    /// The release of that lock, which a blocked thread waits for.
    Unlock(Slot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub resource: Resource,
    pub writes: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Footprint(pub SmallVec<[Access; 8]>);

impl Footprint {
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.0.iter().any(|mine| {
            other.0.iter().any(|it| (it.writes || mine.writes) && it.resource == mine.resource)
        })
    }

    /// Whether everything that conflicts with `access` conflicts with this too.
    pub fn covers(&self, access: Access) -> bool {
        self.0.iter().any(|it| it.writes >= access.writes && it.resource == access.resource)
    }

    /// The footprint of the thread's next silent step.
    pub fn of_step(state: &State, profile: &Profile, id: ThreadId) -> Self {
        let mut it = FootprintBuilder { state, profile, footprint: Self::default() };
        let Some(thread) = state.thread(id) else { return it.footprint };
        match thread.steps.last().copied().unwrap_or(Step::Unlock) {
            Step::Await(_) | Step::Push { .. } | Step::Pop(_) | Step::Drain(_) => {}
            Step::ReleaseTimes(..) | Step::ChooseOrder(_) | Step::ChooseEntry { .. } => {}
            Step::Touch(value) => it.read_memory(value),
            Step::Retain(value)
            | Step::Autorelease(value)
            | Step::Park(value, _)
            | Step::Claim { value, .. }
            | Step::Copy { value, .. } => it.adjust_count(value, 0),
            Step::Release(value) => it.adjust_count(value, 1),
            Step::Resolve(id, _) | Step::ReleaseLast(id) => it.adjust_count(Value::Object(id), 1),
            Step::MakeUncertain(id, times) => it.adjust_count(Value::Object(id), times.into()),
            Step::ReadCount(value) => {
                it.read_liveness(value);
                it.record_object(value, Resource::ExactCount, true);
            }
            Step::SetClass(object, _) | Step::Dispose { object, .. } => {
                it.record(Resource::Memory(object), false);
                it.record(Resource::Liveness(object), true);
            }

            Step::Exchange { slot, atomic: true, .. } | Step::Get(slot, _)
                if state.is_locked(slot) =>
            {
                it.record(Resource::Unlock(slot), false);
            }
            Step::Exchange { slot, atomic, .. } => {
                it.read_slot(slot);
                if atomic {
                    it.record(Resource::Lock(slot), true);
                }
            }
            Step::Get(slot, _) => {
                it.read_slot(slot);
                it.record(Resource::Lock(slot), true);
            }
            Step::StoreStrong { slot, .. } => _ = it.read_slot(slot),
            Step::SetProperty { slot, value, .. } => it.compare_slot(slot, value),
            step @ (Step::Write(..) | Step::Unlock) => {
                if let Step::Write(slot, value) = step {
                    it.write_slot(slot, value);
                }
                thread.lock.into_iter().for_each(|slot| it.record(Resource::Unlock(slot), true));
            }

            Step::CheckWeak { slot, value, .. } => {
                it.record(Resource::Memory(slot.owner), false);
                it.read_liveness(value);
            }
            Step::StoreWeak { slot, value, .. } => {
                it.read_liveness(value);
                it.read_memory(state.value_in(slot));
                it.write_slot(slot, value);
            }
            Step::LoadWeak(slot, _) => {
                let value = it.read_slot(slot);
                it.adjust_count(value, 0);
            }
            Step::DestroyWeak(slot) => {
                let value = it.read_slot(slot);
                it.read_memory(value);
            }
            Step::MoveWeak { to, from } => {
                it.read_memory(state.value_in(from));
                it.read_memory(state.value_in(to));
                it.write_slot(to, state.value_in(from));
                it.write_slot(from, Value::Nil);
            }

            Step::RetainCell(cell) | Step::ReleaseCell(cell) => _ = it.read_slot(forwarding(cell)),
            Step::Associate(owner, _) | Step::Detach { owner, .. } => {
                it.read_memory(owner);
                it.record(Resource::Associations(owner), true);
            }
            Step::GetAssociated(owner, key) => {
                it.read_memory(owner);
                it.record(Resource::Associations(owner), false);
                if let Some(found) = state.associations.get((owner, key)) {
                    it.adjust_count(found.value, 0);
                }
            }
            Step::End(object) => {
                it.record(Resource::Memory(object), true);
                for slot in state.referrers(object, ObjectId::FIRST) {
                    it.record(Resource::Memory(slot.owner), false);
                }
            }
        }
        it.footprint
    }

    pub fn of_event(state: &State, profile: &Profile, event: Event) -> Self {
        let mut it = FootprintBuilder { state, profile, footprint: Self::default() };
        match event {
            // A copy depends on every slot of the original, as its end does.
            Event::ScopeEnded(id) | Event::Enter(Callback::CopyHelper { from: id, .. }) => {
                it.record(Resource::Memory(id), true);
            }
            Event::Read(slot, value) => it.compare_slot(slot, value),
            Event::Write(slot, value) => it.write_slot(slot, value),
            Event::Use(value) => it.read_memory(value),
            Event::Forwarded { cell, .. } => _ = it.read_slot(forwarding(cell)),
            Event::Made(..) | Event::Call(_) | Event::Return(_) | Event::Raised => {}
            Event::Enter(_) | Event::Leave(_) | Event::Freed(_) => {}
        }
        it.footprint
    }
}

/// Whether `object` is live, and its count reaches neither zero nor its limit through `releases`
/// and `retains`. Those then commute.
pub fn stays_in_bounds(object: &Object, profile: &Profile, releases: u64, retains: u64) -> bool {
    object.phase == Phase::Live
        && object.count > releases
        && object.count + retains < object.count_limit(profile)
}

struct FootprintBuilder<'a> {
    state: &'a State,
    profile: &'a Profile,
    footprint: Footprint,
}

impl FootprintBuilder<'_> {
    #[inline]
    fn record(&mut self, resource: Resource, writes: bool) {
        self.footprint.0.push(Access { resource, writes });
    }

    #[inline]
    fn record_object(&mut self, value: Value, resource: fn(ObjectId) -> Resource, writes: bool) {
        if let Value::Object(id) = value {
            self.record(resource(id), writes);
        }
    }

    fn read_memory(&mut self, value: Value) {
        self.record_object(value, Resource::Memory, false);
    }

    fn read_liveness(&mut self, value: Value) {
        self.read_memory(value);
        self.record_object(value, Resource::Liveness, false);
    }

    /// Retains the object, or releases it if `releases` is 1.
    fn adjust_count(&mut self, value: Value, releases: u64) {
        self.read_memory(value);
        if let Value::Object(id) = value
            && let Some(object) = self.state.objects.get(id).filter(|it| it.kind.is_counted())
        {
            let may_reach_bound = !stays_in_bounds(object, self.profile, releases, 1);
            self.record(Resource::Liveness(id), may_reach_bound);
            self.record(Resource::ExactCount(id), false);
            if releases > 0 {
                self.record(Resource::Releases(id), true);
            }
        }
    }

    fn read_slot(&mut self, slot: Slot) -> Value {
        self.record(Resource::Memory(slot.owner), false);
        self.record(Resource::Slot(slot), false);
        self.state.value_in(slot)
    }

    fn compare_slot(&mut self, slot: Slot, value: Value) {
        self.record(Resource::Memory(slot.owner), false);
        self.record(Resource::Holds(slot, value), false);
    }

    fn write_slot(&mut self, slot: Slot, value: Value) {
        self.record(Resource::Memory(slot.owner), false);
        self.record(Resource::Slot(slot), true);
        let old = self.state.value_in(slot);
        if old != value {
            self.record(Resource::Holds(slot, old), true);
            self.record(Resource::Holds(slot, value), true);
        }
    }
}
