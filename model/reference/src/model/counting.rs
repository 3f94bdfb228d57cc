//! Retain, release and retainCount.

use super::{ExpectedEvent, Kind, Object, Outcome, Phase, Step, StepError, Transition, misuse};
use crate::{Callback, Counting, FaultKind, Latitude, ObjectId, Profile, Scheme, Value};

/// A block or cell whose count reaches this keeps it for ever.
const SATURATED_COUNT: u64 = 32767;

impl Object {
    /// The maximum count. At it, a retain raises for a header count, and saturates a block or cell.
    pub fn count_limit(&self, profile: &Profile) -> u64 {
        match self.kind {
            Kind::Instance(Counting::Header) => profile.header_count_limit,
            Kind::HeapBlock | Kind::HeapCell => SATURATED_COUNT,
            _ => u64::MAX,
        }
    }

    /// Whether the runtime no longer counts it. The model still pairs its retains and releases.
    pub(super) fn is_count_ignored(&self, profile: &Profile) -> bool {
        profile.scheme == Scheme::Modern
            && self.kind == Kind::Instance(Counting::Isa)
            && self.phase != Phase::Live
    }

    fn ignores_counting(&self) -> bool {
        match self.kind {
            Kind::Instance(_) => false,
            Kind::HeapBlock | Kind::HeapCell => {
                self.phase == Phase::Live && self.count == SATURATED_COUNT
            }
            _ => true,
        }
    }

    /// A dying object keeps the count that its last release would have taken.
    fn reported_count(&self) -> u64 {
        self.count + u64::from(self.phase != Phase::Live)
    }
}

impl Transition<'_> {
    pub fn retain(&mut self, value: Value) -> Outcome {
        let Value::Object(id) = value else { return self.touch(value).map(drop) };
        let limit = self.profile.header_count_limit;
        let object = self.object_mut(id)?;
        if object.kind == Kind::Instance(Counting::Header) && object.reported_count() >= limit {
            return Err(StepError::Raise);
        }
        object.count += u64::from(!object.ignores_counting());
        Ok(())
    }

    /// If `pool_holds`, one of the object's uncertain counts is real, and keeps it alive.
    pub fn release(&mut self, value: Value, pool_holds: bool) -> Outcome {
        let Value::Object(id) = value else { return self.touch(value).map(drop) };
        let over_release = || misuse(FaultKind::OverRelease, id);
        let object = self.state.objects.get_mut(id).ok_or_else(over_release)?;
        if object.ignores_counting() {
            return Ok(());
        }
        object.count = object.count.checked_sub(1).ok_or_else(over_release)?;
        if object.count == 0 && object.phase == Phase::Live && !pool_holds {
            self.begin_dealloc(id);
        }
        Ok(())
    }

    pub fn release_times(&mut self, id: ObjectId, times: u32) {
        if times > 1 {
            self.push([Step::ReleaseTimes(id, times - 1)]);
        }
        self.push([Step::Release(Value::Object(id))]);
    }

    /// If `pool_holds`, another of the object's uncertain counts is real, and keeps it alive.
    pub fn resolve_uncertain(&mut self, id: ObjectId, count: u32, pool_holds: bool) {
        if let Some(object) = self.state.objects.get_mut(id)
            && object.phase == Phase::Live
            && !object.ignores_counting()
        {
            object.uncertain_count = object.uncertain_count.saturating_sub(count);
            if object.count == 0 && (object.uncertain_count == 0 || !pool_holds) {
                self.begin_dealloc(id);
            }
        }
    }

    pub fn make_uncertain(&mut self, id: ObjectId, times: u32) {
        match self.state.objects.get_mut(id) {
            Some(it) if it.ignores_counting() => {}
            Some(it) if it.phase == Phase::Live => {
                let held = it.count.min(times.into()) as u32;
                it.count -= u64::from(held);
                it.uncertain_count += held;
                self.defer_releases(id, times - held);
            }
            _ => self.release_times(id, times),
        }
    }

    pub fn begin_dealloc(&mut self, id: ObjectId) {
        let Some(object) = self.state.objects.get_mut(id) else { return };
        (object.phase, object.uncertain_count) = (Phase::Dying, 0);
        match object.kind {
            Kind::Instance(_) => self.expect(ExpectedEvent::Enter(Callback::Dealloc(id))),
            _ => self.push([
                Step::Await(ExpectedEvent::Enter(Callback::DisposeHelper(id))),
                Step::Dispose { object: id, destructors: 0 },
            ]),
        }
    }

    pub fn read_count(&mut self, value: Value) -> Outcome {
        let exactly = |count| ExpectedEvent::Count(count, count);
        let anything = ExpectedEvent::Count(0, u64::MAX);
        let expected = match self.touch(value)? {
            None if value == Value::Nil => exactly(0),
            None => anything,
            Some((_, it @ Object { kind: Kind::Instance(_), phase: Phase::Live, .. })) => {
                ExpectedEvent::Count(it.count.max(1), it.count + u64::from(it.uncertain_count))
            }
            Some(_) if self.profile.unusual_counts == Latitude::Loose => anything,
            Some((_, it)) if it.is_count_ignored(self.profile) => exactly(0),
            Some((_, it)) if it.kind.is_block() => exactly(1),
            Some((_, it)) if it.kind.is_counted() => exactly(it.reported_count()),
            Some(_) => exactly(u64::MAX),
        };
        self.unwind();
        self.expect(expected);
        Ok(())
    }

    /// A packed isa can become raw, and nothing else changes where a count lives.
    pub fn set_class(&mut self, id: ObjectId, counting: Counting) -> Outcome {
        let profile = self.profile;
        let object = self.object_mut(id)?;
        if object.kind == Kind::Instance(Counting::Isa) && counting == Counting::Table {
            // Retains that were ignored can no longer be matched, as releases now count.
            if object.is_count_ignored(profile) {
                object.count = 0;
            }
            object.kind = Kind::Instance(Counting::Table);
        }
        Ok(())
    }
}
