//! Searches a compiled program's trace for the steps that led to its finding.

use archeck_base::{FindingKind, Queue, Span};
use archeck_objc::trace::{Action, Step};
use archeck_objc::{Detail, LockId, StackFrame};
use archeck_reference::{Call, Event, ObjectId, Slot, ThreadId, Value};

use crate::Account;

/// How many of the failing thread's last reads count as the inputs of its failure.
const MAX_INPUTS: usize = 3;

/// A variable or a field.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Location<'a> {
    Slot(Slot),
    Scalar(ObjectId, &'a str),
}

/// The slot that `step` reads and its value, also through a weak load or an atomic getter.
pub(super) fn get_read(step: &Step) -> Option<(Slot, Value)> {
    match (&step.action, step.call) {
        (
            &Action::Event(Event::Return(value)),
            Some(
                Call::LoadWeak(slot)
                | Call::LoadWeakRetained(slot)
                | Call::GetProperty { slot, .. },
            ),
        ) => Some((slot, value)),
        (_, Some(Call::LoadWeak(_) | Call::LoadWeakRetained(_) | Call::GetProperty { .. })) => None,
        _ => step.get_load(),
    }
}

/// The location that `step` accesses, and whether it writes there.
pub(super) fn get_access(step: &Step) -> Option<(Location<'_>, bool)> {
    if let Action::Scalar { owner, name, is_write, .. } = &step.action {
        return Some((Location::Scalar(*owner, name), *is_write));
    }
    let write = step.get_store().map(|(slot, _)| (Location::Slot(slot), true));
    write.or_else(|| get_read(step).map(|(slot, _)| (Location::Slot(slot), false)))
}

impl Account<'_> {
    pub(super) fn iter_thread_steps(
        &self,
        thread: ThreadId,
    ) -> impl DoubleEndedIterator<Item = &Step> {
        self.trace.iter_steps().filter(move |step| step.thread == thread)
    }

    /// Whether the finding's object explains it, and not the values that its thread read.
    pub(super) fn is_about_object(&self) -> bool {
        use FindingKind::{Assertion, Crash, Deadlock, UncaughtException};
        self.finding.object.is_some()
            && !matches!(self.finding.kind, Assertion | Crash | Deadlock | UncaughtException)
    }

    /// The failing thread's last reads, newest first: those on the failing line, or else the last few.
    pub(super) fn find_inputs(&self) -> Vec<&Step> {
        let reads = self.iter_thread_steps(self.finding.thread).rev().filter(|step| {
            get_access(step).is_some_and(|(_, is_write)| !is_write) && !self.is_bookkeeping(step)
        });
        let mut reads = Vec::from_iter(reads.take(MAX_INPUTS));
        if reads.iter().any(|step| step.span == self.finding.span) {
            reads.retain(|step| step.span == self.finding.span);
        }
        reads
    }

    /// The last write before `read` to the location that it reads.
    pub(super) fn find_write_before(&self, read: &Step) -> Option<&Step> {
        let (location, _) = get_access(read)?;
        let mut earlier = self.trace.iter_steps().rev().skip_while(|it| it.number >= read.number);
        earlier.find(|step| get_access(step) == Some((location, true)))
    }

    /// Each thread's last early `return`, unless the thread synchronized or submitted a block since.
    pub(super) fn find_final_returns(&self) -> Vec<&Step> {
        let threads = 0..self.trace.threads.len() as ThreadId;
        let last_steps = threads.filter_map(|thread| {
            self.iter_thread_steps(thread).rfind(|step| {
                use Action::{EarlyReturn, Enqueue, Library, Lock, Unlock};
                matches!(step.action, EarlyReturn | Enqueue(..) | Library(..) | Lock(_) | Unlock(_))
                    && self.formatter().classify(step) <= self.get_detail_level()
                    && !self.is_bookkeeping(step)
            })
        });
        last_steps.filter(|step| step.action == Action::EarlyReturn).collect()
    }

    /// The step that submitted the block in which `thread` reached `stack`, with the queue.
    fn find_submission(&self, thread: ThreadId, stack: &[StackFrame]) -> Option<(&Step, Queue)> {
        let submissions =
            Vec::from_iter(self.trace.iter_steps().filter_map(|step| match step.action {
                Action::Enqueue(queue, block) => Some((step, queue, block)),
                _ => None,
            }));
        let steps = self.iter_thread_steps(thread).rev().skip_while(|it| *it.stack != *stack);
        // A block is called with the stack of its submission, and a synchronous one stays on it.
        steps.into_iter().find_map(|call| {
            let &(step, queue, _) = submissions.iter().rfind(|&&(step, _, block)| {
                let is_call =
                    call.action == Action::Event(Event::Use(block)) || step.number == call.number;
                is_call
                    && call.stack == step.stack
                    && (step.thread != thread || stack.ends_with(&step.stack))
            })?;
            Some((step, queue))
        })
    }

    /// For each access of a collection race, the submission of its block.
    pub(super) fn find_race_submissions(&self) -> Vec<(ThreadId, &Step, Queue)> {
        let Detail::ConflictingAccess { thread, stack, .. } = &self.finding.detail else {
            return Vec::new();
        };
        let accesses = [(self.finding.thread, &self.finding.stack), (*thread, stack)].into_iter();
        let submissions = accesses.filter_map(|(thread, stack)| {
            self.find_submission(thread, stack).map(|(step, queue)| (thread, step, queue))
        });
        submissions.collect()
    }

    /// The steps by which two threads locked different values of one slot at one statement.
    pub(crate) fn find_replaced_lock(&self) -> Option<[&Step; 2]> {
        let mut locks: Vec<(&Step, Slot, Value)> = Vec::new();
        let mut last_reads: Vec<Option<(Span, (Slot, Value))>> =
            vec![None; self.trace.threads.len()];
        let mut pair = None;
        for step in self.trace.iter_steps() {
            let last_read = last_reads.get_mut(usize::from(step.thread))?;
            *last_read = get_read(step).map(|read| (step.span, read)).or(*last_read);
            if let Some((span, (slot, value))) = *last_read
                && (span, &step.action) == (step.span, &Action::Lock(LockId::Object(value)))
            {
                locks.retain(|(other, ..)| (other.thread, other.span) != (step.thread, span));
                let other =
                    locks.iter().find(|it| (it.0.span, it.1) == (span, slot) && it.2 != value);
                pair = other.map(|(other, ..)| [*other, step]).or(pair);
                locks.push((step, slot, value));
            }
        }
        pair
    }

    /// The failing thread's load of a weak slot that gave an object, before its last one gave nil.
    pub(super) fn find_repeated_weak_load(&self) -> Option<(Slot, &Step)> {
        let mut loads = self.iter_thread_steps(self.finding.thread).rev().filter(|step| {
            matches!(step.call, Some(Call::LoadWeak(_) | Call::LoadWeakRetained(_)))
                && get_read(step).is_some()
        });
        let (last, previous) = (loads.next()?, loads.next()?);
        let ((slot, value), (previous_slot, previous_value)) =
            (get_read(last)?, get_read(previous)?);
        let is_input = self.find_inputs().iter().any(|it| it.number == last.number);
        (is_input && slot == previous_slot && value == Value::Nil && previous_value != Value::Nil)
            .then_some((slot, previous))
    }

    /// The last release of the object that the weak load `load` gave.
    pub(super) fn find_weak_release(&self, load: &Step) -> Option<&Step> {
        let (_, Value::Object(id)) = get_read(load)? else { return None };
        self.find_lifetime_end(id)
    }

    /// A copy of the finding's object into a variable without a retain, with the variable's name and
    /// the step at which ARC released it.
    pub(super) fn find_unretained_copy(&self) -> Option<(&Step, &str, &Step)> {
        let id = self.finding.object?;
        let (copy, name) = self.trace.iter_steps().rev().find_map(|step| match &step.action {
            Action::RawCopy(object, name) if *object == id => Some((step, name.trim_matches('`'))),
            _ => None,
        })?;
        let release = self.trace.iter_steps().find(|step| {
            step.number > copy.number
                && matches!(step.call, Some(Call::StoreStrong { .. }))
                && step.get_load().is_some_and(|(slot, value)| {
                    value == Value::Object(id) && self.formatter().format_slot(slot) == name
                })
        })?;
        Some((copy, name, release))
    }
}
