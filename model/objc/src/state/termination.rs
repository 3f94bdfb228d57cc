//! Turns whatever ends an execution into a finding.

use archeck_base::{FindingKind, Queue};
use archeck_engine::Wait;
use archeck_reference::{
    Behaviour, Call, Callback, Event, Fault, FaultKind, ObjectId, RuntimeFault, ThreadId, Value,
    Verdict,
};
use archeck_runtime::STORE_SENTINEL;

use super::objects::{Phase, Placement};
use super::{Condition, State};
use crate::entry_points::{get_entry_point, get_object, get_operands, has_result};
use crate::limits::{FRAMES, THREADS};
use crate::{Breach, Detail, End, Finding, Limit, Waiter};

impl State {
    /// Ends the execution, unless it has ended.
    pub fn end_execution(&mut self, end: End) {
        if !self.has_ended() {
            self.machine.stop();
            self.run.end = Some(end);
        }
    }

    pub fn create_finding(
        &self,
        kind: FindingKind,
        object: Option<ObjectId>,
        message: String,
    ) -> Finding {
        Finding {
            kind,
            message,
            detail: Detail::None,
            thread: self.machine.current,
            span: self.get_span(self.machine.current),
            stack: self.get_stack(self.get_origin()),
            object,
            schedule: self.get_schedule(),
            heap: self.machine.heap.policy,
            threads: self.machine.run.started_count,
            preemptions: self.machine.run.preemptions,
        }
    }

    pub fn report_finding(&mut self, finding: Finding) {
        // At a leak or a deadlock no other thread can run.
        if !self.has_ended() && !matches!(finding.kind, FindingKind::Leak | FindingKind::Deadlock) {
            self.machine.record_fault_site();
        }
        self.end_execution(End::Found(Box::new(finding)));
    }

    /// The running thread has more than [`FRAMES`] frames, which no stack of a real thread can hold.
    #[cold]
    pub fn report_overflow(&mut self) {
        if self.program.source.is_none() {
            return self.end_execution(End::CutShort(Limit::Depth));
        }
        let name = self.get_thread_name(self.machine.current);
        let message =
            format!("the stack of {name} overflows, with more than {FRAMES} nested calls");
        self.report_finding(self.create_finding(FindingKind::Crash, None, message));
    }

    /// The runtime broke one of the machine's rules, which a faulty program can make it do.
    /// `description` completes "the runtime ...".
    #[cold]
    pub fn report_breach(&mut self, breach: Breach, object: Option<ObjectId>, description: &str) {
        self.blame_runtime_fault(RuntimeFault::Other, breach, object, description);
    }

    /// Asks the judge whether the program or the runtime is to blame for a fault of the runtime.
    #[cold]
    pub fn blame_runtime_fault(
        &mut self,
        fault: RuntimeFault,
        breach: Breach,
        object: Option<ObjectId>,
        description: &str,
    ) {
        self.announce_call();
        if self.has_ended() {
            return;
        }
        let suspension = self.machine.watch.suspend();
        let verdict = self.judge.blame(self.machine.current, fault);
        drop(suspension);
        match verdict {
            Verdict::Divergence(_) => {
                let message = format!("the runtime {description}");
                let finding = self.create_finding(FindingKind::Divergence, object, message);
                self.report_finding(Finding { detail: Detail::Machine(breach), ..finding });
            }
            verdict => self.apply_verdict(verdict),
        }
    }

    #[cold]
    pub fn apply_verdict(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::TooManyStates => self.end_execution(End::CutShort(Limit::ModelStates)),
            Verdict::Program(fault) => self.report_finding(self.create_program_finding(fault)),
            Verdict::Divergence(divergence) => {
                let (description, object) = self.describe_behaviour(divergence.observed);
                let message = format!("the runtime {description}, which the model does not allow");
                let finding = self.create_finding(FindingKind::Divergence, object, message);
                self.report_finding(Finding { detail: Detail::Model(*divergence), ..finding });
            }
        }
    }

    pub fn create_program_finding(&self, fault: Fault) -> Finding {
        let object = fault.object.map(|id| &self.objects[id]);
        let name = fault.object.map_or_else(|| "an object".to_owned(), |id| self.get_label(id));
        let is_on_stack = object.is_some_and(|it| it.placement == Placement::Stack);
        let is_freed = object.is_some_and(|it| it.phase == Phase::Freed);
        let is_dangling = matches!(fault.kind, FaultKind::OverRelease | FaultKind::UseAfterFree);
        let kind = match fault.kind {
            _ if is_dangling && is_on_stack => FindingKind::UseAfterScope,
            FaultKind::UseAfterScope => FindingKind::UseAfterScope,
            FaultKind::OverRelease => FindingKind::OverRelease,
            FaultKind::UseAfterFree => FindingKind::UseAfterFree,
            FaultKind::WeakToDeallocating => FindingKind::WeakToDeallocating,
            FaultKind::BadPoolPop => FindingKind::BadPoolPop,
            FaultKind::WildPointer => FindingKind::WildPointer,
            FaultKind::SentinelRead => FindingKind::SentinelRead,
        };
        let message = match fault.kind {
            _ if is_dangling && is_on_stack => format!("{name} is used after its scope ended"),
            FaultKind::UseAfterScope => format!("{name} is used as its scope ends"),
            FaultKind::OverRelease if is_freed => format!("{name} is released after it was freed"),
            FaultKind::OverRelease => format!("{name} is released after its last release"),
            FaultKind::UseAfterFree => format!("{name} is used after it was freed"),
            FaultKind::WeakToDeallocating => {
                format!("a weak reference is formed to {name} while it is deallocating")
            }
            FaultKind::BadPoolPop => "a pool is popped that is not open on this thread".into(),
            FaultKind::WildPointer => "a pointer is used that was never initialized".into(),
            FaultKind::SentinelRead => format!(
                "the store sentinel {STORE_SENTINEL:#x} is read during a strong store and used as an \
                 object, which crashes on iOS 26, macOS 26 and later"
            ),
        };
        let (thread, origin) = (fault.thread, self.get_thread_origin(fault.thread));
        Finding {
            thread,
            span: origin.span,
            stack: self.get_stack(origin),
            ..self.create_finding(kind, fault.object, message)
        }
    }

    fn describe_behaviour(&self, behaviour: Behaviour) -> (String, Option<ObjectId>) {
        let call = self.get_innermost_call();
        let entry = call.map_or("a call", get_entry_point);
        let argument = call.and_then(|call| get_operands(call).1.into_iter().find_map(get_object));
        let describe = |verb, id| (format!("{verb} {} in {entry}", self.get_label(id)), Some(id));
        match behaviour {
            Behaviour::Event(Event::Return(_)) if !call.is_none_or(has_result) => {
                (format!("returned from {entry}"), argument)
            }
            Behaviour::Event(Event::Return(value)) => {
                let result = match (call, value) {
                    (Some(Call::RetainCount(_)), Value::Bits(count)) => count.to_string(),
                    _ => self.describe_value(value),
                };
                (format!("returned {result} from {entry}"), get_object(value).or(argument))
            }
            Behaviour::Event(Event::Freed(id)) => describe("freed", id),
            Behaviour::Event(Event::Enter(callback)) => match callback {
                Callback::Dealloc(id) | Callback::DisposeHelper(id) => describe("deallocated", id),
                Callback::Destruct { object, .. } => describe("ended the properties of", object),
                Callback::Copy(id) | Callback::CopyHelper { from: id, .. } => {
                    describe("copied", id)
                }
            },
            Behaviour::Event(Event::Read(slot, value)) => (
                format!("left {} in {}", self.describe_value(value), self.get_slot_name(slot)),
                get_object(value),
            ),
            Behaviour::Event(Event::Forwarded { cell, to }) => (
                format!("forwarded {} to {}", self.get_label(cell), self.get_label(to)),
                Some(cell),
            ),
            Behaviour::Event(Event::Raised) => (format!("threw from {entry}"), argument),
            _ => (format!("took an unexpected step in {entry}"), argument),
        }
    }

    /// No thread can run. That is the runtime's fault if one waits for a lock of the runtime's.
    #[cold]
    pub fn report_deadlock(&mut self) {
        let blocked =
            self.machine.run.alive.iter().filter(|&it| {
                !self.is_idle(it) && self.threads[usize::from(it)].deadline.is_none()
            });
        let waiters: Vec<_> = blocked.map(|thread| self.describe_waiter(thread)).collect();
        let get_condition = |waiter: &Waiter| self.threads[usize::from(waiter.thread)].condition;
        let needs_thread = waiters.iter().any(|it| get_condition(it) == Condition::FreeThread);
        let needs_worker = self.program.source.is_some() && self.find_delayed_queue().is_some();
        if needs_thread || needs_worker || self.find_starved_queue().is_some() {
            return self.end_execution(End::CutShort(Limit::Threads));
        }
        // A later timer could still end the wait.
        let is_completing = matches!(self.threads[0].condition, Condition::Completion(_));
        if self.has_deadlines() && !is_completing && self.find_circular_wait().is_none() {
            return self.end_execution(End::CutShort(Limit::TimerRounds));
        }
        let is_in_runtime = |waiter: &&Waiter| match get_condition(waiter) {
            Condition::Lock(lock) => lock.belongs_to_runtime(),
            Condition::Nothing => {
                matches!(self.machine.threads[usize::from(waiter.thread)].wait, Wait::Wake(_))
            }
            _ => false,
        };
        if let Some(waiter) = waiters.iter().find(is_in_runtime) {
            let running = std::mem::replace(&mut self.machine.current, waiter.thread);
            let description = format!("waits for ever for {}", waiter.waits_for);
            self.report_breach(Breach::Locking, None, &description);
            self.machine.current = running;
            return;
        }
        // The main thread's wait for the others is only a consequence.
        let circular = self.find_circular_wait().filter(|_| self.program.source.is_some());
        let is_cause = |it: &&Waiter| match circular {
            Some(thread) => it.thread == thread,
            None => !matches!(get_condition(it), Condition::Join | Condition::Completion(_)),
        };
        let first = waiters.iter().find(is_cause).unwrap_or(&waiters[0]);
        let name = self.get_thread_name(first.thread);
        let message = format!("{name} waits for ever for {}", first.waits_for);
        let finding = self.create_finding(FindingKind::Deadlock, None, message);
        let (thread, span, stack) = (first.thread, first.span, first.stack.clone());
        self.report_finding(Finding {
            thread,
            span,
            stack,
            detail: Detail::Deadlock(waiters),
            ..finding
        });
    }

    /// A thread that waits for itself through locks and the main queue, which no timer can end.
    pub(super) fn find_circular_wait(&self) -> Option<ThreadId> {
        let find_blocker = |&id: &ThreadId| {
            let thread = &self.threads[usize::from(id)];
            match thread.condition {
                _ if thread.deadline.is_some() => None,
                Condition::Lock(lock) => self.machine.locks.get_owner(lock.get_key()),
                Condition::Sync(Queue::Main) => Some(0),
                _ => None,
            }
        };
        self.machine.run.alive.iter().find(|id| {
            let blockers = std::iter::successors(find_blocker(id), find_blocker);
            blockers.take(THREADS).any(|it| it == *id)
        })
    }

    fn describe_waiter(&self, thread: ThreadId) -> Waiter {
        let condition = self.threads[usize::from(thread)].condition;
        let waits_for = match (condition, self.machine.threads[usize::from(thread)].wait) {
            (Condition::Lock(lock), _) => {
                let owner = self.machine.locks.get_owner(lock.get_key()).unwrap_or_default();
                format!("{}, which {} holds", self.describe_lock(lock), self.get_thread_name(owner))
            }
            (Condition::Sync(queue), _) => {
                format!("its turn on the `{}` queue", self.get_queue_name(queue))
            }
            (Condition::Contents(owner, description), _) => {
                description.replace("{}", &self.describe_value(owner))
            }
            (Condition::Jobs(_), _) => "an event on its run loop".to_owned(),
            (Condition::Progress { .. }, _) => "a change that would end its loop".to_owned(),
            (_, Wait::Wake(_)) => "a wake-up that no thread will send".to_owned(),
            _ => "the other threads".to_owned(),
        };
        let waits_for_queue = matches!(condition, Condition::Sync(_));
        let origin = self.get_thread_origin(thread);
        Waiter {
            thread,
            span: origin.span,
            stack: self.get_stack(origin),
            waits_for,
            waits_for_queue,
        }
    }
}
