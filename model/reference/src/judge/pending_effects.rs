//! A cheap overestimate of what pending calls can still do before their next events.
//!
//! It lets the judge skip the calls that cannot conflict with a step.

use smallvec::SmallVec;

use self::PossibleEffect::*;
use super::footprint::Resource::{self, ExactCount, Liveness, Memory, Releases};
use super::footprint::{Access, Footprint, stays_in_bounds};
use crate::model::{LoadMode, State, Step, forwarding};
use crate::{ObjectId, Profile, Slot, ThreadId, Value};

/// Something that a pending call may do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PossibleEffect {
    /// Accesses or counts the value, and releases it at most this many times.
    Uses(Value, u32),
    /// Reads the exact count.
    ReadsCount(Value),
    SetsClass(ObjectId),
    /// Puts the value where another call can find it.
    Stores(Value),
    /// Stores the value under a key, where another call can take and release it.
    Associates(Value),
    /// Uses a value that another call has yet to store.
    Loads,
    /// The same, and releases it once.
    Consumes,
    Reads(Slot),
    Writes(Slot),
    Drains,
    /// Zeroes the object's weak slots, and ends it.
    Ends(ObjectId),
}

/// The possible effects of some busy threads.
pub struct PendingEffects<'a> {
    state: &'a State,
    profile: &'a Profile,
    effects: SmallVec<[(ThreadId, PossibleEffect); 24]>,
}

impl<'a> PendingEffects<'a> {
    pub fn new(state: &'a State, profile: &'a Profile) -> Self {
        Self { state, profile, effects: SmallVec::new() }
    }

    pub fn add(&mut self, id: ThreadId) {
        let steps = self.state.thread(id).into_iter().flat_map(|thread| thread.steps.iter());
        for &step in steps.take_while(|step| step.is_silent()) {
            collect_possible_effects(self.state, step, |effect| self.effects.push((id, effect)));
        }
    }

    /// Removes the accesses that no thread can conflict with, and returns the conflicting threads.
    pub fn retain_conflicts(&self, footprint: &mut Footprint) -> SmallVec<[ThreadId; 8]> {
        let mut conflicting = SmallVec::new();
        footprint.0.retain(|&mut access| {
            let mut has_conflict = false;
            for &(id, effect) in &self.effects {
                if self.may_conflict(id, effect, access) {
                    if !has_conflict && self.commutes_within_bounds(access) {
                        return false;
                    }
                    has_conflict = true;
                    if !conflicting.contains(&id) {
                        conflicting.push(id);
                    }
                }
            }
            has_conflict
        });
        conflicting
    }

    #[inline]
    fn may_conflict(&self, id: ThreadId, effect: PossibleEffect, access: Access) -> bool {
        let holds_lock = |slot| self.state.thread(id).is_some_and(|it| it.lock == Some(slot));
        match (access.resource, effect) {
            (Memory(object), _) if !access.writes => effect == Ends(object),
            (Memory(object), Reads(slot) | Writes(slot)) => slot.owner == object,
            (Memory(object), Ends(other)) => {
                self.state.referrers(other, object).next().is_some_and(|slot| slot.owner == object)
            }
            (ExactCount(it), _) if !access.writes => effect == ReadsCount(Value::Object(it)),
            (Memory(it) | Liveness(it) | Releases(it) | ExactCount(it), _) => {
                self.may_use(id, effect, Value::Object(it))
            }
            (Resource::Associations(owner), Uses(value, _)) => value == owner,
            (Resource::Slot(slot) | Resource::Lock(slot), Writes(it)) => it == slot,
            (Resource::Slot(slot) | Resource::Lock(slot), Reads(it)) => it == slot && access.writes,
            (Resource::Holds(slot, value), Writes(it)) => {
                it == slot && (self.state.value_in(slot) == value || self.is_stored(value))
            }
            (Resource::Holds(slot, _), Reads(it)) => it == slot && access.writes,
            (Resource::Unlock(slot), _) => !access.writes && holds_lock(slot),
            _ => false,
        }
    }

    fn may_use(&self, id: ThreadId, effect: PossibleEffect, value: Value) -> bool {
        match effect {
            Uses(it, _) | ReadsCount(it) | Stores(it) => it == value,
            SetsClass(it) => Value::Object(it) == value,
            Loads | Consumes => self.is_stored(value),
            Drains => self.count_pooled_releases(id, value) > 0,
            Associates(_) | Reads(_) | Writes(_) | Ends(_) => false,
        }
    }

    fn is_stored(&self, value: Value) -> bool {
        self.effects.iter().any(|&(_, effect)| effect == Stores(value))
    }

    /// Whether the access is to a count that stays within its bounds whatever the threads do.
    fn commutes_within_bounds(&self, access: Access) -> bool {
        let (id, mut releases) = match access.resource {
            Liveness(id) if !access.writes => (id, 0),
            Releases(id) => (id, 1),
            _ => return false,
        };
        let Some(object) = self.state.objects.get(id).filter(|it| it.kind.is_counted()) else {
            return true;
        };
        let value = Value::Object(id);
        for &(thread, effect) in &self.effects {
            releases += match effect {
                SetsClass(it) if it == id => return false,
                Uses(it, times) if it == value => u64::from(times),
                Associates(it) if it == value => 1,
                Consumes => u64::from(self.is_stored(value)),
                Drains => self.count_pooled_releases(thread, value),
                _ => 0,
            };
        }
        stays_in_bounds(object, self.profile, releases, self.effects.len() as u64 + 1)
    }

    fn count_pooled_releases(&self, id: ThreadId, value: Value) -> u64 {
        let Value::Object(object) = value else { return 0 };
        self.state.thread(id).map_or(0, |it| it.pool.count_pending_releases(object))
    }
}

/// Emits the possible effects of `step`, and of the silent steps that follow from it.
#[inline]
fn collect_possible_effects(state: &State, step: Step, mut emit: impl FnMut(PossibleEffect)) {
    let mut add = |effects: &[PossibleEffect]| effects.iter().copied().for_each(&mut emit);
    let old = |slot, releases| Uses(state.value_in(slot), releases);
    let associated = |owner, key| {
        state.associations.get((owner, key)).map_or(Value::Nil, |association| association.value)
    };
    match step {
        Step::Await(_) | Step::Push { .. } | Step::ChooseOrder(_) => {}
        // A lock's holder needs some effect, so that waiting threads find it.
        Step::Unlock => add(&[Uses(Value::Nil, 0)]),
        Step::Touch(value)
        | Step::Retain(value)
        | Step::Autorelease(value)
        | Step::Park(value, _)
        | Step::Copy { value, .. }
        | Step::Claim { value, retained: true, .. } => add(&[Uses(value, 0)]),
        Step::Release(value) | Step::Claim { value, .. } => add(&[Uses(value, 1)]),
        Step::ReleaseTimes(id, times) | Step::MakeUncertain(id, times) => {
            add(&[Uses(Value::Object(id), times)])
        }
        Step::Resolve(id, _) | Step::ReleaseLast(id) => add(&[Uses(Value::Object(id), 1)]),
        Step::ReadCount(value) => add(&[ReadsCount(value)]),
        Step::SetClass(id, _) => add(&[SetsClass(id)]),
        Step::Pop(_) | Step::Drain(_) | Step::ChooseEntry { .. } => add(&[Drains]),

        Step::StoreStrong { slot, value, sentinel: true } => {
            add(&[Writes(slot), Stores(Value::Sentinel), Stores(value), old(slot, 1), Consumes]);
        }
        Step::StoreStrong { slot, value, .. }
        | Step::SetProperty { slot, value, .. }
        | Step::Exchange { slot, value, .. } => {
            add(&[Writes(slot), Stores(value), old(slot, 1), Consumes]);
        }
        Step::Write(slot, value) => add(&[Writes(slot), Stores(value)]),
        Step::CheckWeak { slot, value, .. } | Step::StoreWeak { slot, value, .. } => {
            add(&[Writes(slot), Stores(value), Stores(Value::Nil), old(slot, 0), Loads]);
        }
        Step::LoadWeak(from, LoadMode::CopiedTo(to)) => {
            add(&[Reads(from), Stores(state.value_in(from)), Stores(Value::Nil), Loads]);
            add(&[Writes(to), old(to, 0)]);
        }
        Step::MoveWeak { to, from } => {
            add(&[Writes(from), Stores(state.value_in(from)), Stores(Value::Nil), Loads]);
            add(&[Writes(to), old(to, 0)]);
        }
        Step::Get(slot, _) | Step::LoadWeak(slot, _) | Step::DestroyWeak(slot) => {
            add(&[Reads(slot), old(slot, 0), Loads]);
        }
        Step::RetainCell(cell) | Step::ReleaseCell(cell) => {
            add(&[Reads(forwarding(cell)), old(forwarding(cell), 1), Uses(Value::Object(cell), 1)]);
        }

        Step::Associate(owner, new) => {
            add(&[Uses(owner, 0), Stores(new.value), Associates(new.value)]);
            add(&[Uses(associated(owner, new.key), 1), Loads]);
        }
        Step::GetAssociated(owner, key) => {
            add(&[Uses(owner, 0), Uses(associated(owner, key), 0), Loads]);
        }
        Step::Detach { owner, .. } => {
            add(&[Uses(owner, 0), Loads]);
            state.associations_of(owner).for_each(|it| add(&[Uses(it.value, 1)]));
        }
        Step::Dispose { object, .. } => {
            add(&[Uses(Value::Object(object), 0), Ends(object), Loads]);
            state.associations_of(Value::Object(object)).for_each(|it| add(&[Uses(it.value, 1)]));
        }
        Step::End(id) => add(&[Uses(Value::Object(id), 0), Ends(id)]),
    }
}
