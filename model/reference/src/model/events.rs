//! Applies an event to the state, on a thread that has no silent step left.

use super::{ExpectedEvent, Kind, Outcome, State, Step, StepError, Transition, forwarding};
use crate::{Behaviour, Callback, Event, Fault, Made, Profile, ThreadId, Value};

impl State {
    /// Takes the event if it can be thread `id`'s next. If not, the state is left as it was.
    ///
    /// A fault explains any event of its thread, unless the runtime had to trap it.
    #[inline]
    pub fn accept(&mut self, profile: &Profile, id: ThreadId, event: Event) -> Result<bool, Fault> {
        let outcome = self.apply(profile, id, |it| match it.state.next_step(id) {
            None | Some(Step::Await(ExpectedEvent::Leave { .. })) => it.apply_program_event(event),
            Some(&Step::Await(expected)) => it.apply_runtime_event(event, expected),
            Some(_) => Ok(false),
        });
        outcome.map_err(|error| match error {
            StepError::Misuse(fault) => fault.by(id),
            StepError::Raise => unreachable!("no event retains"),
        })
    }

    /// The behaviour that the model allows `thread` instead of `observed`.
    pub fn allowed(&self, thread: ThreadId, observed: Behaviour) -> Option<Behaviour> {
        let expected = match self.next_step(thread) {
            Some(&Step::Await(expected)) => Some(expected),
            _ => None,
        };
        let event = match (expected, observed) {
            (Some(ExpectedEvent::Fault(fault)), _) => return fault.trap().map(Behaviour::Fault),
            (Some(ExpectedEvent::Return(value)), _) => Event::Return(value),
            (Some(ExpectedEvent::Count(least, _)), _) => Event::Return(Value::Bits(least)),
            (Some(ExpectedEvent::Raise), _) => Event::Raised,
            (Some(ExpectedEvent::Enter(callback)), _) => Event::Enter(callback),
            // The copy has no name until it is seen, so the original stands for it.
            (Some(ExpectedEvent::CopyHelper(from)), _) => {
                Event::Enter(Callback::CopyHelper { to: from, from })
            }
            (Some(ExpectedEvent::Freed(id)), _) => Event::Freed(id),
            (_, Behaviour::Event(Event::Read(slot, _))) => Event::Read(slot, self.value_in(slot)),
            (_, Behaviour::Event(Event::Forwarded { cell, .. })) => {
                match self.value_in(forwarding(cell)) {
                    Value::Object(to) => Event::Forwarded { cell, to },
                    _ => Event::Forwarded { cell, to: cell },
                }
            }
            _ => return None,
        };
        Some(Behaviour::Event(event))
    }
}

impl Transition<'_> {
    #[inline]
    fn apply_program_event(&mut self, event: Event) -> Outcome<bool> {
        let in_callback = |has_result| Some(Step::Await(ExpectedEvent::Leave { has_result }));
        let waiting = self.state.next_step(self.thread).copied();
        match event {
            Event::Made(id, Made::Instance(it)) => self.add_object(id, Kind::Instance(it), 1),
            Event::Made(id, Made::Constant) => self.add_object(id, Kind::Constant, 0),
            Event::Made(id, Made::GlobalBlock) => self.add_object(id, Kind::GlobalBlock, 0),
            Event::Made(id, Made::StackBlock) => self.add_object(id, Kind::StackBlock, 0),
            Event::Made(id, Made::StackCell) => self.add_object(id, Kind::StackCell, 0),
            Event::Made(id, Made::Storage) => self.add_object(id, Kind::Storage, 0),
            Event::ScopeEnded(id) => self.remove_object(id),
            Event::Read(slot, value) => return Ok(self.read(slot)? == value),
            Event::Write(slot, value) => self.write(slot, value)?,
            Event::Use(value) => _ = self.touch(value)?,
            Event::Forwarded { cell, to } => return Ok(self.forwarded(cell)? == to),
            Event::Call(call) => self.begin_call(call),
            Event::Leave(_) if waiting == in_callback(false) => _ = self.thread_mut().steps.pop(),
            Event::Leave(copy) if waiting == in_callback(true) => {
                self.thread_mut().steps.pop();
                self.set_result(copy);
            }
            Event::Raised if waiting == in_callback(true) => self.unwind(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline]
    fn apply_runtime_event(&mut self, event: Event, awaited: ExpectedEvent) -> Outcome<bool> {
        let is_awaited = match (awaited, event) {
            (ExpectedEvent::Fault(it), _) if !it.must_trap => return Err(StepError::Misuse(it)),
            (ExpectedEvent::Return(expected), Event::Return(value)) => value == expected,
            (ExpectedEvent::Count(least, _), Event::Return(Value::Nil)) => least == 0,
            (ExpectedEvent::Count(least, most), Event::Return(Value::Bits(count))) => {
                (least..=most).contains(&count)
            }
            (ExpectedEvent::Raise, Event::Raised) => true,
            (ExpectedEvent::Enter(expected), Event::Enter(callback)) => callback == expected,
            (ExpectedEvent::CopyHelper(id), Event::Enter(Callback::CopyHelper { from, .. })) => {
                from == id
            }
            (ExpectedEvent::Freed(expected), Event::Freed(id)) => id == expected,
            _ => false,
        };
        if !is_awaited {
            return Ok(false);
        }
        self.thread_mut().steps.pop();
        if let Event::Enter(callback) = event {
            if let Callback::CopyHelper { to, from } = callback {
                self.copy_to_heap(to, from)?;
                self.set_result(Value::Object(to));
            }
            let has_result = matches!(callback, Callback::Copy(_));
            self.expect(ExpectedEvent::Leave { has_result });
        }
        Ok(true)
    }
}
