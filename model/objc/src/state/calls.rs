//! The calls in progress, and what the judge is told of them.

use archeck_engine::Touch;
use archeck_reference::{Call, Event, Latitude, Value};

use super::objects::{Holder, Phase, Placement};
use super::{ActiveCall, State};
use crate::entry_points::{get_entry_point, get_object, get_operands};
use crate::program::Shape;
use crate::trace::Action;
use crate::{Breach, End, Limit, locations};

/// A call hangs after this many accesses, and the second number more for each instruction so far.
const MAX_ACCESSES: (u64, u64) = (20_000, 64);
/// Nearly every call makes fewer accesses than this, and its limits are not tested.
const UNCHECKED_ACCESSES: u64 = 32;
/// The stack that the host needs for itself, since nothing recovers from an overflow.
const STACK_RESERVE: usize = 64 << 10;

/// A call's slots and values as the subject sees them.
pub struct Operands {
    pub slots: [usize; 2],
    pub values: [usize; 2],
}

impl State {
    pub fn get_innermost_call(&self) -> Option<Call> {
        self.thread().calls.last().map(|active| active.call)
    }

    /// The innermost call, unless it is waiting for a callback.
    pub fn get_running_call(&self) -> Option<Call> {
        self.thread().calls.last().filter(|active| !active.is_suspended).map(|active| active.call)
    }

    pub fn is_kept_pool(&self, value: Value) -> bool {
        matches!(value, Value::Bits(name) if self.run.kept_pools.contains_key(&name))
    }

    /// Tells the judge of an event, after the call that it is part of.
    #[inline]
    pub fn emit_event(&mut self, event: Event) {
        self.announce_call();
        self.judge_event(event);
    }

    /// The same for an event that the trace omits.
    pub fn emit_unrecorded_event(&mut self, event: Event) {
        let recorder = self.run.recorder.take();
        self.emit_event(event);
        self.run.recorder = recorder;
    }

    #[inline]
    pub fn announce_call(&mut self) {
        if let Some(active) = self.thread_mut().calls.last_mut()
            && !std::mem::replace(&mut active.is_announced, true)
        {
            let call = active.call;
            self.machine.thread_mut().open_call_count += 1;
            self.touch_operands(call, Touch::Call);
            self.judge_event(Event::Call(call));
        }
    }

    #[inline]
    fn judge_event(&mut self, event: Event) {
        if !self.has_ended() {
            let suspension = self.machine.watch.suspend();
            let verdict = self.judge.observe(self.machine.current, event);
            drop(suspension);
            // A call is traced where it begins, which is before the judge is told of it.
            self.record_action(|_| {
                (!matches!(event, Event::Call(_))).then_some(Action::Event(event))
            });
            if let Err(verdict) = verdict {
                self.apply_verdict(verdict);
            }
        }
    }

    /// Records what a call concerns, since the judge depends on its order among other calls.
    #[inline]
    fn touch_operands(&mut self, call: Call, touch: Touch) {
        if self.machine.run.tracks_effects {
            let (slots, values) = get_operands(call);
            for slot in slots.into_iter().flatten() {
                self.touch_model(self.objects.get_slot_address(slot), touch);
            }
            for id in values.into_iter().filter_map(get_object) {
                for id in [id].into_iter().chain(self.objects[id].promoted) {
                    self.touch_model(self.objects[id].address, touch);
                }
            }
        }
    }

    #[inline]
    pub fn touch_model(&mut self, address: usize, touch: Touch) {
        if self.machine.run.tracks_effects && self.machine.is_shared(address) {
            self.machine.touch(locations::model(address), touch);
        }
    }

    /// Records that the running call changes something that the host can see.
    #[inline]
    pub fn record_write(&mut self) {
        if let Some(call) = self.thread_mut().calls.last_mut() {
            call.has_written = true;
        }
    }

    /// The step counter: counts an access of the subject's, and returns whether it must be unwound.
    #[inline]
    pub fn count_access(&mut self) -> bool {
        let Some(call) = self.thread_mut().calls.last_mut() else {
            return self.check_call_limits(0);
        };
        call.access_count += 1;
        let access_count = call.access_count;
        access_count > UNCHECKED_ACCESSES && self.check_call_limits(access_count)
    }

    #[inline(never)]
    fn check_call_limits(&mut self, access_count: u64) -> bool {
        let stack_limit = self.thread().stack_floor + STACK_RESERVE;
        if access_count > MAX_ACCESSES.0 + MAX_ACCESSES.1 * self.run.steps {
            self.report_breach(Breach::Hang, None, Breach::HANG_DESCRIPTION);
        } else if psm::stack_pointer().addr() < stack_limit && !std::thread::panicking() {
            self.report_breach(Breach::Crash, None, "overflowed its stack");
        } else {
            // Accesses outside any call are not counted, so they must not extend the timeout.
            if access_count > 0 {
                self.machine.watch.restart_timeout();
            }
            return false;
        }
        true
    }

    /// The innermost call is about to store `copy` instead of the value that it was given.
    pub fn record_copy(&mut self, copy: Value) {
        match self.get_innermost_call() {
            Some(Call::SetProperty { slot, .. }) => self.record_escape(Holder::Slot(slot), copy),
            Some(Call::SetAssociated { owner, key, .. }) => {
                self.record_escape(Holder::Key(owner, key), copy)
            }
            _ => {}
        }
    }

    /// Gives nothing if the execution has ended.
    #[inline(never)]
    pub fn begin_call(&mut self, call: Call) -> Option<Operands> {
        match call {
            _ if self.has_ended() => return None,
            Call::StoreStrong { sentinel: true, .. } if !self.is_builtin => {
                self.end_execution(End::CutShort(Limit::Unsupported("store sentinel")));
                return None;
            }
            Call::StoreStrong { slot, value, .. } => {
                self.run.dependencies.sentinel |= self.is_builtin
                    && self.machine.is_shared(self.objects[slot.owner].address)
                    && (self.machine.current != 0 || !self.are_others_idle());
                self.record_escape(Holder::Slot(slot), value);
            }
            Call::SetProperty { slot, value, .. } => self.record_escape(Holder::Slot(slot), value),
            Call::SetAssociated { owner, key, value, .. } => {
                self.record_escape(Holder::Key(owner, key), value)
            }
            Call::LoadWeakRetained(slot) => {
                self.log_weak_access(self.objects.get_slot_address(slot), false)
            }
            // The thread that frees the object will write the slot.
            Call::StoreWeak { slot, value, .. } => {
                self.share_value(Value::Object(slot.owner));
                self.share_value(value);
            }
            Call::CopyWeak { to, .. } | Call::MoveWeak { to, .. } => {
                self.share_value(Value::Object(to.owner))
            }
            _ => {}
        }
        self.track_weak_slots(call);
        self.machine.hash_observed_value(call);
        let (is_announced, is_suspended, access_count, has_written, changed) = Default::default();
        let active =
            ActiveCall { call, is_announced, is_suspended, access_count, has_written, changed };
        self.thread_mut().calls.push(active);
        // An opaque subject may act before its first scheduling point.
        if !self.is_transparent {
            self.announce_call();
        }
        self.record_action(|_| Some(Action::Event(Event::Call(call))));
        let (slots, values) = get_operands(call);
        Some(Operands {
            slots: slots.map(|slot| slot.map_or(0, |slot| self.objects.get_slot_address(slot))),
            values: values.map(|value| self.objects.get_bits(value)),
        })
    }

    /// Records which of a compiled program's words are weak slots.
    #[inline]
    fn track_weak_slots(&mut self, call: Call) {
        let (slot, is_weak) = match call {
            Call::StoreWeak { slot, .. }
            | Call::CopyWeak { to: slot, .. }
            | Call::MoveWeak { to: slot, .. } => (slot, true),
            Call::DestroyWeak(slot) => (slot, false),
            _ => return,
        };
        self.objects.named_slots.entry(slot).and_modify(|it| *it = is_weak);
    }

    /// The call's result as a value. Gives nothing if the execution has ended.
    #[inline(never)]
    pub fn end_call(&mut self, call: Call, operands: &Operands, result: usize) -> Option<Value> {
        if self.has_ended() {
            return None;
        }
        let (argument, argument_bits) = (get_operands(call).1[0], operands.values[0]);
        let value = match call {
            Call::RetainCount(_) => Value::Bits(result as u64),
            Call::PushPool { pool, kept } => {
                match kept {
                    true => _ = self.run.kept_pools.insert(pool, result),
                    false => self.thread_mut().pools.push(result),
                }
                Value::Nil
            }
            Call::GetAssociated { owner, key } => {
                self.resolve_pointer_identity(Holder::Key(owner, key), result)
            }
            _ if result == 0 => Value::Nil,
            _ if result == argument_bits => argument,
            _ => self.objects.identify(result),
        };
        // Under the ARC contract, weak references may keep an object's memory, as they do `Arc`'s.
        if let Call::Dispose { object, .. } = call
            && (!self.profile.frees_observed
                || self.profile.teardown_order == Latitude::Loose
                    && self.machine.heap.find(argument_bits).is_some())
        {
            self.mark_freed(object);
        }
        if !self.is_builtin && self.is_transparent && self.has_bypassed_host(value) {
            self.run.bypassing_call.get_or_insert(get_entry_point(call));
        }
        if let Call::DestroyWeak(slot) = call {
            self.check_zeroing(slot);
        }
        if self.machine.current == 0 && may_autorelease(call) && get_object(value).is_some() {
            self.run.is_settled = false;
        }
        let active = self.pop_call(Event::Return(value));
        if self.machine.run.tracks_effects {
            self.touch_operands(call, Touch::Return);
            let returned =
                get_object(value).filter(|_| value != argument).map(|id| self.objects[id].address);
            for address in active.changed.into_iter().chain(returned) {
                self.touch_model(address, Touch::Return);
            }
        }
        self.machine.hash_observed_value(value);
        (!self.has_ended()).then_some(value)
    }

    /// Ends the innermost call with a return or an exception.
    #[inline]
    pub fn pop_call(&mut self, event: Event) -> ActiveCall {
        self.emit_event(event);
        self.machine.thread_mut().open_call_count -= 1;
        self.thread_mut().calls.pop().expect("the call was begun")
    }

    /// Whether the innermost call has changed or read state that threads share, and used no memory
    /// or lock of the host's for it. The races inside such a call cannot be explored.
    fn has_bypassed_host(&self, result: Value) -> bool {
        let Some(active) = self.thread().calls.last().filter(|_| self.machine.is_concurrent())
        else {
            return false;
        };
        let is_counted = |value| {
            get_object(value).map(|id| &self.objects[id]).is_some_and(|object| {
                object.placement == Placement::Heap
                    && object.phase == Phase::Live
                    && !matches!(object.shape, Shape::Record(_))
            })
        };
        match active.call {
            Call::Retain(value) | Call::Release(value) => is_counted(value) && !active.has_written,
            Call::LoadWeakRetained(_)
            | Call::GetProperty { .. }
            | Call::StoreWeak { fresh: true, .. } => is_counted(result) && !active.has_written,
            Call::StoreWeak { value, .. }
            | Call::StoreStrong { value, .. }
            | Call::SetProperty { value, .. }
            | Call::SetAssociated { value, .. } => is_counted(value) && active.access_count == 0,
            Call::GetAssociated { .. } | Call::LoadWeak(_) => {
                is_counted(result) && active.access_count == 0
            }
            _ => false,
        }
    }
}

fn may_autorelease(call: Call) -> bool {
    matches!(
        call,
        Call::Autorelease(_)
            | Call::AutoreleaseReturn { .. }
            | Call::RetainAutoreleaseReturn { .. }
            | Call::GetProperty { .. }
            | Call::LoadWeak(_)
            | Call::GetAssociated { .. }
    )
}
