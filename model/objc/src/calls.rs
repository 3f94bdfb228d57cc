//! Calls into the subject, with the judge told of each call and its result.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use archeck_base::FindingKind;
use archeck_engine::{Touch, describe_panic};
use archeck_reference::{Call, Event, Slot, ThreadId, Value};

use crate::entry_points::get_object;
use crate::frames::{report_fault, throw_exception};
use crate::host::{Abort, Exit, Host, Raised, Run};
use crate::state::calls::Operands;
use crate::state::recorder::TRACKED_ENTRY_COUNT;
use crate::{Breach, End, Limit, Subject, locations};

/// Marks the name of a pool whose token the program keeps. It looks tagged in every layout.
const KEPT_POOL: u64 = 0xfff0_0000_0000_000f;

/// Calls one of the runtime's entry points.
#[inline]
pub fn call_runtime(host: &Host, call: Call) -> Run<Value> {
    call_with_extra(host, call, 0)
}

/// `extra` is a token or a class, which the model names in its own way.
pub(crate) fn call_with_extra(host: &Host, call: Call, extra: usize) -> Run<Value> {
    yield_before_subject(host);
    let operands = host.state().begin_call(call).ok_or(Exit::Stop)?;
    let run = || host.with_subject(|subject| dispatch_call(subject, call, &operands, extra));
    let result =
        panic::catch_unwind(AssertUnwindSafe(run)).map_err(|it| handle_unwinding(host, it))?;
    if host.state().is_recording() {
        let pools = host.with_subject(|subject| subject.pools(TRACKED_ENTRY_COUNT));
        pools.into_iter().for_each(|pools| host.state().record_pools(pools));
    }
    host.state().end_call(call, &operands, result).ok_or(Exit::Stop)
}

/// A subject that hides its accesses can be interleaved only between its calls and callbacks.
#[inline]
pub(crate) fn yield_before_subject(host: &Host) {
    if !host.state().is_transparent {
        host.yield_and_touch(locations::SUBJECT, Touch::Write);
    }
}

fn dispatch_call(subject: &dyn Subject, call: Call, operands: &Operands, extra: usize) -> usize {
    let ([slot, from], [value, second]) = (operands.slots, operands.values);
    match call {
        Call::Retain(_) => return subject.retain(value),
        Call::Autorelease(_) => return subject.autorelease(value),
        Call::RetainCount(_) => return subject.retain_count(value) as usize,
        Call::AutoreleaseReturn { site, .. } => {
            return subject.autorelease_return(value, site as usize);
        }
        Call::RetainAutoreleaseReturn { site, .. } => {
            return subject.retain_autorelease_return(value, site as usize);
        }
        Call::RetainReturned { site, .. } => {
            return subject.retain_returned(value, site as usize);
        }
        Call::ClaimReturned { site, .. } => {
            return subject.claim_returned(value, site as usize);
        }
        Call::PushPool { .. } => return subject.push_pool(),
        Call::GetProperty { site, .. } => return subject.get_property(slot, site as usize),
        Call::StoreWeak { fresh, or_nil, .. } => {
            return subject.store_weak(slot, value, fresh, or_nil);
        }
        Call::LoadWeakRetained(_) => return subject.load_weak_retained(slot),
        Call::LoadWeak(_) => return subject.load_weak(slot),
        Call::GetAssociated { key, .. } => return subject.get_associated(value, key as usize),
        Call::CopyBlock(_) => return subject.copy_block(value),
        Call::RetainCell(_) => return subject.retain_cell(value),
        Call::Release(_) => subject.release(value),
        Call::PopPool { .. } => subject.pop_pool(extra),
        Call::ExitThread => subject.exit_thread(),
        Call::StoreStrong { .. } => subject.store_strong(slot, value),
        Call::SetProperty { atomic, copy, .. } => subject.set_property(slot, value, atomic, copy),
        Call::DestroyWeak(_) => subject.destroy_weak(slot),
        Call::CopyWeak { .. } => subject.copy_weak(slot, from),
        Call::MoveWeak { .. } => subject.move_weak(slot, from),
        Call::SetAssociated { key, holding, atomic, .. } => {
            subject.set_associated(value, key as usize, second, holding, atomic);
        }
        Call::RemoveAssociations(_) => subject.remove_associations(value),
        Call::ReleaseCell(_) => subject.release_cell(value),
        Call::SetClass { .. } => subject.set_class(value, extra as u32),
        Call::Dispose { .. } => subject.dispose(value),
    }
    0
}

#[cold]
fn handle_unwinding(host: &Host, payload: Box<dyn Any + Send>) -> Exit {
    if !payload.is::<Raised>() {
        end_after_unwinding(host, payload);
        return Exit::Stop;
    }
    let mut state = host.state();
    let call = state.pop_call(Event::Raised).call;
    // A strong store whose retain throws leaves the sentinel in its slot.
    state.run.dependencies.sentinel |= state.is_builtin && matches!(call, Call::StoreStrong { .. });
    drop(state);
    throw_exception(host)
}

/// Ends the execution for whatever unwound a thread.
#[cold]
pub(crate) fn end_after_unwinding(host: &Host, payload: Box<dyn Any + Send>) {
    let mut state = host.state();
    if let Some(&limit) = payload.downcast_ref::<Limit>() {
        state.end_execution(End::CutShort(limit));
    } else if !payload.is::<Abort>() {
        let description = describe_panic(&*payload);
        // The one panic that is not the runtime's is stacker's, and only its message identifies it.
        if description.contains("failed to allocate stack") {
            return state.end_execution(End::CutShort(Limit::Stack));
        }
        state.report_breach(Breach::Crash, None, &description);
    }
}

/// `objc_storeStrong`, with the store sentinel if this execution has it.
pub fn store_strong(host: &Host, slot: Slot, value: Value) -> Run<Value> {
    let sentinel = host.state().uses_store_sentinel();
    call_runtime(host, Call::StoreStrong { slot, value, sentinel })
}

/// `objc_autorelease`, which throws for a pool.
pub fn autorelease(host: &Host, value: Value) -> Run<Value> {
    let is_pool = host.state().is_kept_pool(value);
    if is_pool { Err(throw_exception(host)) } else { call_runtime(host, Call::Autorelease(value)) }
}

/// Pushes a pool, and returns its name. If `kept`, the program may copy and misuse that.
pub fn push_pool(host: &Host, kept: bool) -> Run<Value> {
    let mut state = host.state();
    let (thread, get_first_name) =
        (state.machine.current, |it: ThreadId| KEPT_POOL | u64::from(it) << 40);
    let pool = if kept {
        state.machine.mark_asymmetric(thread);
        let own = state.run.kept_pools.range(get_first_name(thread)..get_first_name(thread + 1));
        own.map(|(name, _)| name + (1 << 4)).next_back().unwrap_or(get_first_name(thread))
    } else {
        state.thread().pools.len() as u64 + 1
    };
    drop(state);
    call_runtime(host, Call::PushPool { pool, kept })?;
    Ok(if kept { host.state().objects.register_bits(pool as usize) } else { Value::Bits(pool) })
}

/// Pops a pool by its name. Popping a scoped pool also closes those inside it.
pub fn pop_pool(host: &Host, value: Value) -> Run<Value> {
    let mut state = host.state();
    let (pool, token) = match value {
        Value::Bits(name) if state.is_kept_pool(value) => (name, state.run.kept_pools[&name]),
        Value::Bits(name) if name <= state.thread().pools.len() as u64 => {
            (name, state.thread_mut().pools.drain(name as usize - 1..).next().unwrap_or(0))
        }
        _ => {
            let message = match value {
                Value::Bits(_) if state.program.source.is_some() => {
                    "a pool is popped that is not open on this thread".to_owned()
                }
                _ => format!("{} is popped as if it were a pool", state.describe_value(value)),
            };
            drop(state);
            return Err(report_fault(host, FindingKind::BadPoolPop, get_object(value), message));
        }
    };
    state.machine.hash_observed_value(token);
    drop(state);
    call_with_extra(host, Call::PopPool { pool }, token)
}
