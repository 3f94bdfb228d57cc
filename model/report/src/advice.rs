//! Selects the usual fix for a finding from its trace.

use archeck_base::{AccessOrigin, FindingKind, Span};
use archeck_objc::trace::{Action, ObjectKind, Step};
use archeck_objc::{Advice, Breach, Detail, LeakCause, PropertyRace};
use archeck_reference::{Call, Callback, Event, Holding, Slot, Value};

use crate::Account;

impl Account<'_> {
    /// The usual fix, if there is one.
    pub fn advice(&self) -> Option<String> {
        self.scenario.frontend.describe_advice(&self.select_advice()?)
    }

    fn select_advice(&self) -> Option<Advice> {
        use FindingKind::*;
        if let Some(advice) = self.is_compiled().then(|| self.select_source_advice()).flatten() {
            return Some(Advice::Source(advice));
        }
        let race = || self.select_race_advice();
        Some(match (self.finding.kind, &self.finding.detail) {
            (OverRelease | UseAfterFree, _) => race().or_else(|| self.select_dangling_advice())?,
            (Leak, _) => race().or_else(|| self.select_leak_advice())?,
            (UseAfterScope, _) => Advice::UncopiedBlock,
            (WeakToDeallocating, _) => Advice::WeakReferenceInDealloc,
            (NilBlockCall, _) => Advice::NilBlock,
            (MutatedImmutable, _) => Advice::ImmutableCopy,
            (BadPoolPop, _) => Advice::UnbalancedPool,
            (WildPointer, _) => Advice::UninitializedPointer,
            (SentinelRead, _) => {
                Advice::SentinelRace(self.get_declared_name(self.find_sentinel_store()?.0))
            }
            (CollectionRace, _) => Advice::CollectionRace,
            (_, Detail::Deadlock(waiters)) if waiters.iter().any(|it| it.waits_for_queue) => {
                Advice::QueueDeadlock
            }
            (_, Detail::Deadlock(waiters))
                if !self.is_compiled()
                    || waiters.iter().any(|it| it.waits_for.ends_with("holds")) =>
            {
                Advice::LockOrder
            }
            (Divergence, Detail::Machine(Breach::Ordering)) => Advice::UnorderedAccesses,
            _ => return None,
        })
    }

    pub(crate) fn select_race_advice(&self) -> Option<Advice> {
        let object = Value::Object(self.finding.object?);
        let was_stored =
            |slot| self.trace.iter_steps().any(|step| step.get_store() == Some((slot, object)));
        let race = self.races.iter().find(|race| was_stored(race.slot));
        let (slot, spans) =
            race.map(|race| (race.slot, race.spans)).or_else(|| self.find_stale_read())?;
        let owner = self.trace.objects.get(&slot.owner)?;
        let (name, _) = owner.slots.get(slot.index as usize)?;
        // The advice is for the class, and not for one instance.
        let ObjectKind::Instance(class) = &owner.kind else {
            return Some(Advice::VariableRace(name.clone()));
        };
        let is_direct =
            |it: &Step| it.origin == AccessOrigin::DirectIvar && spans.contains(&it.span);
        let race = match self.finding.kind {
            _ if self.trace.iter_steps().any(is_direct) => PropertyRace::DirectIvar,
            FindingKind::Leak => PropertyRace::TestThenSet,
            _ => PropertyRace::Accessors,
        };

        Some(Advice::PropertyRace(format!("{class}.{name}"), race))
    }

    /// The slot that the failing thread read the object from, if the thread that freed the object
    /// was replacing it there; with the two statements.
    fn find_stale_read(&self) -> Option<(Slot, [Span; 2])> {
        let (other, (slot, read)) = (self.find_deallocation_step()?.thread, self.find_last_read()?);
        // It may have been stopped between its own read and its write.
        let replaces = |step: &&Step| match (step.get_store(), step.get_load()) {
            (Some((written, _)), _) => written == slot && step.number > read.number,
            (_, Some((seen, _))) => seen == slot && self.finding.preemptions > 0,
            _ => false,
        };
        let mut other_steps =
            self.trace.iter_steps().filter(|it| it.thread == other && other != self.finding.thread);
        Some((slot, [read.span, other_steps.rfind(replaces)?.span]))
    }

    /// Where the failing thread last got the object from.
    fn find_last_read(&self) -> Option<(Slot, &Step)> {
        let object = Value::Object(self.finding.object?);
        let mut own =
            self.trace.iter_steps().rev().filter(|step| step.thread == self.finding.thread);
        own.find_map(|step| Some((step.get_load().filter(|it| it.1 == object)?.0, step)))
    }

    fn select_dangling_advice(&self) -> Option<Advice> {
        let (id, deallocation) = (self.finding.object?, self.find_deallocation_step()?);
        let object = Value::Object(id);
        let is_retained_in_dealloc = self.trace.iter_steps().any(|step| {
            step.action == Action::Event(Event::Call(Call::Retain(object)))
                && step.number > deallocation.number
                && step.callback == Some(Callback::Dealloc(id))
        });
        let association = self.trace.iter_steps().rev().find_map(|step| match step.action {
            Action::Event(Event::Call(Call::SetAssociated { value, holding, atomic, .. })) => {
                (value == object).then_some((holding, atomic))
            }
            _ => None,
        });
        let stale = self.find_last_read().filter(|(_, read)| read.number > deallocation.number);
        let has_manual_call = |span, is_match: fn(Call) -> bool| {
            let mut steps = self.trace.iter_steps().filter(|it| it.span == span);
            steps.any(|it| it.origin == AccessOrigin::ManualCount && it.call.is_some_and(is_match))
        };
        let releases_first =
            has_manual_call(deallocation.span, |it| matches!(it, Call::Release(_)))
                && has_manual_call(self.finding.span, |it| matches!(it, Call::Retain(_)));
        Some(match (association, stale, deallocation.call) {
            _ if is_retained_in_dealloc => Advice::RetainInDealloc,
            _ if self.finding.kind == FindingKind::OverRelease => Advice::UnbalancedRelease,
            (Some((Holding::Assign, _)), ..) => Advice::AssignAssociation,
            (Some((_, false)), ..) if deallocation.thread != self.finding.thread => {
                Advice::NonatomicAssociation
            }
            (_, Some((slot, _)), _) => Advice::UnownedSlot(self.get_declared_name(slot)),
            (.., Some(Call::PopPool { .. })) => Advice::DrainedPool,
            _ if releases_first => Advice::ReleaseBeforeRetain,
            _ => Advice::UnretainedUse,
        })
    }

    fn select_leak_advice(&self) -> Option<Advice> {
        let Detail::Leaks(leaks) = &self.finding.detail else { return None };
        let leak = leaks.first()?;
        let capture = leak
            .path
            .iter()
            .find(|it| it.from.is_some_and(|id| self.has_kind(id, ObjectKind::Block)));
        let block_cycle = capture.map(|it| Advice::BlockCycle(it.name.clone()));
        let has_thrown = self.trace.iter_steps().any(|step| step.action == Action::Throw);
        Some(match leak.cause {
            LeakCause::Cycle => block_cycle.unwrap_or(Advice::Cycle),
            LeakCause::Abandoned if self.has_kind(leak.path.first()?.to, ObjectKind::Timer) => {
                Advice::ScheduledTimer
            }
            LeakCause::Abandoned => Advice::ImmortalOwner,
            LeakCause::LostCount if has_thrown => Advice::ExceptionSkipsRelease,
            LeakCause::LostCount => Advice::UnbalancedRetain,
        })
    }
}
