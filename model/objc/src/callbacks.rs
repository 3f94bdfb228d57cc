//! The program's code that the runtime calls in the middle of its own.

use archeck_base::{ClassId, Helpers, RecordKind};
use archeck_engine::{Touch, digest};
use archeck_reference::{Callback, Event, ObjectId, Slot, Value};

use crate::calls::yield_before_subject;
use crate::entry_points::get_object;

use crate::frames::{call_nounwind, run_in_frame, run_nounwind};

use crate::program::Shape;
use crate::state::objects::{Holder, Phase, Placement};
use crate::{Breach, Exit, Host, Placed, Run, locations};

impl Host {
    /// An instance's `dealloc`, which ends by calling [`Subject::dispose`](crate::Subject::dispose).
    pub fn dealloc(&self, address: usize) {
        let Some((id, _)) = find_receiver(self, address) else { return };
        _ = run_callback(self, Callback::Dealloc(id), || {
            begin_dealloc(self, id);
            run_nounwind(self, "a dealloc", || self.0.interpreter.run_dealloc(self, id))?;
            self.state().thread_mut().dealloc_depth -= 1;
            Ok(Value::Nil)
        });
    }

    /// The `.cxx_destruct` of one of an instance's classes.
    pub fn destruct(&self, address: usize, class: ClassId) {
        let Some((object, _)) = find_receiver(self, address) else { return };
        let program = self.scenario();
        let remaining = program.classes[class as usize].destructors.saturating_sub(1);
        let function = program.declarations.classes.get(class as usize).and_then(|it| it.destruct);
        _ = run_callback(self, Callback::Destruct { object, remaining }, || {
            let function = function.expect("only a class with a destructor is asked for it");
            call_nounwind(self, "a dealloc", function, &mut [Value::Object(object)])
        });
    }

    /// The `copy` method of an instance or a constant. It returns a +1 value.
    pub fn copy(&self, address: usize) -> usize {
        let Some((id, _)) = find_receiver(self, address) else { return 0 };
        let result = run_callback(self, Callback::Copy(id), || {
            self.0
                .interpreter
                .copy_value(self, Value::Object(id))
                .inspect(|&it| self.state().record_copy(it))
        });
        match result {
            Ok(copy) => self.state().objects.get_bits(copy),
            Err(Exit::Throw) => self.raise(),
            Err(Exit::Stop) => 0,
        }
    }

    /// The copy helper of every stack block and cell.
    pub fn copy_helper(&self, to: usize, address: usize) {
        let Some((from, shape)) = find_receiver(self, address) else { return };
        let original = Placed { address, slots: self.state().objects[from].slots };
        let placed = self.with_subject(|it| it.relocate(original, to));
        let to = self.state().register(placed.address, placed.slots, shape, Placement::Heap);
        if self.scenario().is_cell(shape) {
            self.state().objects[from].promoted = Some(to);
        }
        copy_pointer_identities(self, to, from, shape);
        self.state().record_copy(Value::Object(to));
        _ = run_callback(self, Callback::CopyHelper { to, from }, || {
            let function = get_helpers(self, shape).copy;
            call_nounwind(self, "the copy of a block", function, &mut [to, from].map(Value::Object))
        });
    }

    /// The dispose helper of every heap block and cell.
    pub fn dispose_helper(&self, address: usize) {
        let Some((id, shape)) = find_receiver(self, address) else { return };
        _ = run_callback(self, Callback::DisposeHelper(id), || {
            self.state().check_releases(id);
            self.state().set_phase(id, Phase::Deallocating);
            let function = get_helpers(self, shape).dispose;
            call_nounwind(self, "a dealloc", function, &mut [Value::Object(id)])
        });
        let mut state = self.state();
        if !state.profile.frees_observed {
            state.mark_freed(id);
        }
    }
}

/// Replaces [`Host::copy_helper`] for a block or cell without helpers, whose slots the runtime
/// itself must have copied.
pub fn record_plain_copy(host: &Host, to: usize, from: usize) {
    let Some((id, shape)) = find_receiver(host, from) else { return };
    let mut state = host.state();
    let read_slot =
        |address| state.machine.read_untracked(address + state.objects[id].slots - from);
    // Another thread may have written the original since the copy.
    if state.program.is_cell(shape)
        && !state.machine.is_concurrent()
        && read_slot(to) != read_slot(from)
    {
        state.report_breach(Breach::Memory, Some(id), "promoted a cell without its value");
    }
    drop(state);
    host.copy_helper(to, from);
}

/// The object that a callback is for, unless the execution has ended.
pub fn find_receiver(host: &Host, address: usize) -> Option<(ObjectId, Shape)> {
    let mut state = host.state();
    let id = get_object(state.objects.identify(address));
    if id.is_none() {
        state.report_breach(Breach::Memory, None, "called a method of something that is no object");
    }
    id.filter(|_| !state.has_ended()).map(|id| (id, state.objects[id].shape))
}

fn get_helpers(host: &Host, shape: Shape) -> Helpers {
    match host.scenario().get_record_kind(shape) {
        Some(RecordKind::Block { helpers, .. } | RecordKind::Cell(helpers)) => helpers,
        _ => unreachable!("the judge allows helpers only for blocks and cells"),
    }
}

#[inline]
fn run_callback(host: &Host, callback: Callback, body: impl FnOnce() -> Run<Value>) -> Run<Value> {
    let _scope = host.0.scheduler.watch.leave();
    begin_callback(host, callback);
    end_callback(host, callback, run_in_frame(host, digest(callback), body))
}

// These are kept out of line, so that a deep chain of deallocs needs little stack.
#[inline(never)]
fn begin_callback(host: &Host, callback: Callback) {
    let mut state = host.state();
    state.emit_event(Event::Enter(callback));
    state.machine.hash_observed_value(1u64);
    if let Callback::Dealloc(id) | Callback::DisposeHelper(id) = callback {
        // Like a return, this shows that a release has taken effect.
        let address = state.objects[id].address;
        state.touch_model(address, Touch::Return);
    }
    state.thread_mut().calls.last_mut().into_iter().for_each(|call| call.is_suspended = true);
}

#[inline(never)]
fn end_callback(host: &Host, callback: Callback, result: Run<Value>) -> Run<Value> {
    yield_before_subject(host);
    host.pass_optional_point(false, locations::INSTRUCTION);
    let mut state = host.state();
    state.thread_mut().calls.last_mut().into_iter().for_each(|call| call.is_suspended = false);
    let value =
        result.map(|it| if matches!(callback, Callback::Copy(_)) { it } else { Value::Nil })?;
    state.machine.hash_observed_value(value);
    state.emit_event(Event::Leave(value));
    Ok(value)
}

#[inline(never)]
fn begin_dealloc(host: &Host, id: ObjectId) {
    let mut state = host.state();
    state.check_releases(id);
    state.set_phase(id, Phase::Deallocating);
    state.thread_mut().dealloc_depth += 1;
    drop(state);
    if host.scenario().code.reads_depth {
        host.pass_optional_point(true, locations::DEPTH);
        let mut state = host.state();
        state.run.max_dealloc_depth = state.run.max_dealloc_depth.max(state.thread().dealloc_depth);
        state.machine.touch(locations::DEPTH, Touch::Write);
    }
}

/// The runtime copied a block's captures as bits, and stale ones must keep their ids.
fn copy_pointer_identities(host: &Host, to: ObjectId, from: ObjectId, shape: Shape) {
    if !host.state().reuses_addresses() || host.scenario().source.is_some() {
        return;
    }
    for index in 0..host.scenario().iter_fields(shape).count() as u32 {
        let [to, from] = [to, from].map(|owner| Slot { owner, index });
        let address = host.state().objects.get_slot_address(from);
        let bits = host.state().machine.read_untracked(address);
        let bits = bits.unwrap_or_else(|| host.with_subject(|it| it.peek(address)));
        let mut state = host.state();
        let value = state.resolve_pointer_identity(Holder::Slot(from), bits);
        state.record_pointer_identity(Holder::Slot(to), value);
    }
}
