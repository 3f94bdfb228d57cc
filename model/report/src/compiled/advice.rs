//! Selects the usual fixes that only a compiled program can need.

use archeck_base::{FindingKind, Queue};
use archeck_objc::trace::{ObjectKind, Step};
use archeck_objc::{Detail, LeakCause, SourceAdvice, Waiter};
use archeck_reference::{Call, Slot};

use crate::Account;

impl Account<'_> {
    pub(crate) fn select_source_advice(&self) -> Option<SourceAdvice> {
        use FindingKind::*;
        let finding = self.finding;
        let is_memory = finding.object.is_none_or(|id| self.has_kind(id, ObjectKind::Memory));
        if let Some((slot, _)) = self.find_repeated_weak_load() {
            return Some(SourceAdvice::RepeatedWeakLoad(self.get_declared_name(slot)));
        }
        Some(match (finding.kind, &finding.detail) {
            (_, Detail::Deadlock(waiters)) => {
                let waiter = waiters.iter().find(|it| it.thread == finding.thread)?;
                return self.select_wait_advice(waiter, waiters);
            }
            (Leak, _) if is_memory => SourceAdvice::UnfreedMemory,
            (_, Detail::Leaks(leaks)) if leaks[0].cause == LeakCause::Abandoned => {
                let is_observer = leaks[0].path.iter().any(|edge| edge.name == "observers");
                is_observer.then_some(SourceAdvice::RegisteredObserver)?
            }
            (Leak, _) => return None,
            (BadFree, _) => SourceAdvice::InvalidFree,
            (BadUnlock, _) => SourceAdvice::UnbalancedUnlock,
            (OutOfBounds, _) => SourceAdvice::OutOfBounds,
            (NullDereference, _) => SourceAdvice::NullPointer,
            (UseAfterScope, _) if is_memory => SourceAdvice::EscapedStackAddress,
            (UseAfterFree, _) if is_memory => SourceAdvice::FreedMemory,
            _ if self.find_replaced_lock().is_some() => SourceAdvice::ReplacedLockObject,
            (CollectionRace, _) => match self.find_race_submissions()[..] {
                [(.., queue @ Queue::Custom(_)), (.., other)] if queue == other => {
                    SourceAdvice::MissingBarrier
                }
                _ => return None,
            },
            (UseAfterFree | OverRelease, _) => match self.find_unretained_copy() {
                Some((_, name, _)) => SourceAdvice::UnretainedResult(name.to_owned()),
                None => {
                    self.is_drained_out_parameter().then_some(SourceAdvice::OutParameterInPool)?
                }
            },
            _ => return None,
        })
    }

    /// The libraries describe a wait only in words.
    fn select_wait_advice(&self, waiter: &Waiter, waiters: &[Waiter]) -> Option<SourceAdvice> {
        let description = waiter.waits_for.to_lowercase();
        let is_held_by = |name: &str| waiter.waits_for.ends_with(&format!("which {name} holds"));
        let holder = self.trace.threads.iter().position(|name| is_held_by(name));
        // The main thread has no stack once `main` has returned.
        let is_waiting = |thread| {
            waiters.iter().any(|it| usize::from(it.thread) == thread && !it.stack.is_empty())
        };
        let is_in_once = self.source.get_text(waiter.span).contains("_once");
        Some(match holder {
            _ if waiter.waits_for_queue => return None,
            _ if is_in_once => SourceAdvice::ReentrantOnce,
            Some(thread) if thread == usize::from(waiter.thread) => SourceAdvice::ReentrantLock,
            Some(thread) if !is_waiting(thread) => SourceAdvice::UnreleasedLock,
            Some(_) => return None,
            None if description.contains("semaphore") => SourceAdvice::UnsignalledSemaphore,
            None if description.contains("group") => SourceAdvice::UnbalancedGroup,
            None if description.contains("cond") => SourceAdvice::UnsignalledCondition,
            None => return None,
        })
    }

    /// Whether a pool freed the object after a statement like `*error = object`.
    fn is_drained_out_parameter(&self) -> bool {
        let is_drained = |it: &Step| matches!(it.call, Some(Call::PopPool { .. }));
        self.find_deallocation_step().is_some_and(is_drained)
            && self.trace.iter_steps().any(|step| {
                step.action.objects().any(|id| Some(id) == self.finding.object)
                    && self.source.get_text(step.span).split('=').next().is_some_and(|target| {
                        let last_word = target.split_whitespace().last().unwrap_or_default();
                        let before = target.trim_end().trim_end_matches(last_word).trim_end();
                        last_word.starts_with('*')
                            && (before.is_empty() || before.ends_with([')', '{']))
                    })
            })
    }

    /// A slot's name in advice. In a compiled program it is the class's, and not one instance's.
    pub(crate) fn get_declared_name(&self, slot: Slot) -> String {
        let owner = self.trace.objects.get(&slot.owner).filter(|_| self.is_compiled());
        match owner.and_then(|it| Some((&it.kind, &it.slots.get(slot.index as usize)?.0))) {
            Some((ObjectKind::Instance(class), name)) => format!("{class}.{name}"),
            Some((_, name)) => name.clone(),
            None => self.formatter().format_slot(slot),
        }
    }
}
