//! Selects the steps that a compiled program's short report shows.

use std::collections::BTreeSet;

use archeck_base::FindingKind;
use archeck_objc::Detail;
use archeck_objc::trace::{Action, ObjectKind, Step};
use archeck_reference::{Callback, Event, Made, ObjectId, Value};

use super::causes::{Location, get_access, get_read};
use crate::Account;

impl Account<'_> {
    /// The numbers of the steps that are relevant to the finding.
    pub(crate) fn select_source_steps(&self) -> BTreeSet<u64> {
        let mut steps = match self.finding.kind {
            FindingKind::SentinelRead => self.select_sentinel_steps(),
            FindingKind::Leak if self.finding.preemptions == 0 && !self.leak_path().is_empty() => {
                self.select_link_steps()
            }
            _ if self.is_about_object() => self.select_object_steps(),
            _ => self.select_input_steps(),
        };
        steps.sort_by_key(|step| step.number);
        // A deallocation needs one row, unless something is shown inside it.
        let is_redundant = |pair: &[&Step]| match (&pair[0].action, &pair[1].action) {
            (Action::Event(Event::Enter(_)), Action::Event(Event::Freed(id))) => {
                pair[0].action.objects().any(|it| it == *id)
            }
            _ => false,
        };
        let redundant =
            steps.windows(2).filter(|pair| is_redundant(pair)).map(|pair| pair[0].number);
        &BTreeSet::from_iter(steps.iter().map(|step| step.number)) - &redundant.collect()
    }

    fn iter_user_steps(&self) -> impl DoubleEndedIterator<Item = &Step> {
        self.trace.iter_steps().filter(|step| {
            let is_malloc = matches!(step.action, Action::Event(Event::Made(id, Made::Storage))
                if self.has_kind(id, ObjectKind::Memory));
            (is_malloc || self.formatter().classify(step) <= self.get_detail_level())
                && !self.is_bookkeeping(step)
        })
    }

    /// The accesses to the slot since the store that exposed the sentinel.
    fn select_sentinel_steps(&self) -> Vec<&Step> {
        let Some((slot, store)) = self.find_sentinel_store() else {
            return self.select_input_steps();
        };
        let steps = self.iter_user_steps().filter(|step| step.number >= store.number);
        steps.filter(|it| get_access(it).is_some_and(|it| it.0 == Location::Slot(slot))).collect()
    }

    /// The allocations and the stores that formed a leak's path.
    fn select_link_steps(&self) -> Vec<&Step> {
        let focus = self.get_focus_objects();
        let steps = self.trace.iter_steps().filter(|step| match step.action {
            Action::Event(
                Event::Made(id, _) | Event::Enter(Callback::CopyHelper { to: id, .. }),
            ) => focus.contains(&id),
            _ => false,
        });
        let steps = steps.filter(|step| !self.is_bookkeeping(step));
        steps.chain(self.find_link_steps()).collect()
    }

    /// What happened to the finding's object, and to the slots that held it.
    fn select_object_steps(&self) -> Vec<&Step> {
        let (focus, mut holders) = (self.get_focus_objects(), Vec::new());
        let is_focus = |value| matches!(value, Value::Object(id) if focus.contains(&id));
        let shows_fields =
            self.finding.object.is_some_and(|id| self.has_kind(id, ObjectKind::Memory));
        let is_race = self.finding.kind == FindingKind::CollectionRace;
        let steps = self.iter_user_steps().filter(|step| {
            if let Some((slot, value)) = step.get_store() {
                // A thread that read the object may overwrite a slot that has changed since.
                let is_holder =
                    |it: &(_, _)| *it == (slot, None) || *it == (slot, Some(step.thread));
                let was_holder = holders.iter().any(is_holder);
                holders.retain(|it| !is_holder(it));
                holders.extend(is_focus(value).then_some((slot, None)));
                return was_holder || is_focus(value);
            }
            if let Some((slot, value)) = get_read(step) {
                let holder = Some((slot, Some(step.thread))).filter(|it| !holders.contains(it));
                holders.extend(holder.filter(|_| is_focus(value)));
                return is_focus(value) && !is_race;
            }
            match step.action {
                Action::Scalar { .. } if !shows_fields => false,
                Action::Item(_, _, item) => is_focus(item),
                _ => step.action.objects().any(|id| focus.contains(&id)),
            }
        });
        let mut steps = Vec::from_iter(steps);
        steps.extend(self.find_deallocation_step());
        steps.extend(self.find_race_submissions().into_iter().map(|(_, step, _)| step));
        steps.extend(self.find_conflicting_step());
        steps
    }

    /// The other thread's use of the collection in a collection race.
    pub(crate) fn find_conflicting_step(&self) -> Option<&Step> {
        let Detail::ConflictingAccess { thread, span, .. } = self.finding.detail else {
            return None;
        };
        let action = Action::Event(Event::Use(Value::Object(self.finding.object?)));
        self.iter_thread_steps(thread).rfind(|step| step.span == span && step.action == action)
    }

    /// The accesses to what the failing thread last read, with the synchronization and the early exits.
    fn select_input_steps(&self) -> Vec<&Step> {
        let is_deadlock = self.finding.kind == FindingKind::Deadlock;
        let inputs = if is_deadlock { Vec::new() } else { self.find_inputs() };
        let locations = Vec::from_iter(inputs.iter().filter_map(|it| Some(get_access(it)?.0)));
        let owners = inputs.iter().filter_map(|it| get_read(it)).map(|(slot, _)| slot.owner);
        let owners: Vec<ObjectId> = owners.collect();
        let steps = self.iter_user_steps().filter(|step| match step.action {
            Action::Lock(_) | Action::Unlock(_) | Action::Library(None, _) => {
                is_deadlock || !self.is_single_threaded()
            }
            Action::Library(..) => is_deadlock || step.thread == self.finding.thread,
            Action::Enqueue(..) | Action::Spawn(_) => is_deadlock,
            // The failure's own row says that it throws.
            Action::Throw => step.span != self.finding.span,
            Action::Event(Event::Enter(Callback::Dealloc(id))) => owners.contains(&id),
            // A setter's own read of the old value says nothing.
            _ => get_access(step).is_some_and(|(location, is_write)| {
                locations.contains(&location) && (is_write || !is_in_store(step))
            }),
        });
        let weak_release =
            self.find_repeated_weak_load().and_then(|it| self.find_weak_release(it.1));
        steps.chain(self.find_final_returns()).chain(weak_release).collect()
    }
}

fn is_in_store(step: &Step) -> bool {
    step.call.is_some_and(crate::step_formatter::is_store_call)
}
