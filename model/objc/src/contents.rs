//! Accesses to the [`Contents`] of objects, as steps of the running thread.
//!
//! Each function gives the contents to a closure, which must not use the host. Only what the closure
//! returns is hashed into the thread's state, so it must pass nothing out in any other way.

use std::hash::Hash;

use archeck_engine::{Location, Touch, Wait};
use archeck_reference::{Call, Event, ObjectId, Value};

use crate::calls::call_runtime;
use crate::clock::wait_with_deadline;
use crate::entry_points::get_object;
use crate::operations::{access_without_yield, access_word, send_message};
use crate::program::{FoundationClass, Shape};
use crate::state::Condition;
pub use crate::state::contents::{
    Contents, Items, References, Referent, Strength, Text, TimerTarget,
};
use crate::state::objects::Phase;
use crate::{Host, Run, locations, memory};

/// How threads may use some contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// They are written only before another thread can reach them, or by the only thread that
    /// reads them. An access is just a use of the owner.
    Immutable,
    /// The program must order its accesses, or else it has a `collection-race`.
    Unsynchronized,
    /// Each access is atomic, and is ordered after the earlier ones, as under a lock.
    Synchronized,
}

/// Uses an object as a message does. An access to its contents that follows at once shares the step.
pub fn use_receiver(host: &Host, receiver: Value) -> Run {
    if !has_just_used(host, receiver) {
        send_message(host, receiver)?;
    }
    let mut state = host.state();
    state.thread_mut().last_receiver = Some((receiver, state.machine.thread().position.point));
    Ok(())
}

fn has_just_used(host: &Host, owner: Value) -> bool {
    let state = &mut *host.state();
    let is_live = get_object(owner).is_some_and(|id| state.objects[id].phase != Phase::Freed);
    state.thread_mut().last_receiver.take() == Some((owner, state.machine.thread().position.point))
        && is_live
}

/// The step before an access.
pub(crate) fn begin_access(host: &Host, owner: Value, sharing: Sharing, touch: Touch) -> Run {
    let Value::Object(id) = owner else {
        if sharing != Sharing::Immutable {
            host.yield_before(locations::contents(owner));
            record_access(host, owner, sharing, touch);
        }
        return host.check_running();
    };
    if sharing == Sharing::Immutable {
        return use_receiver(host, owner);
    }
    let is_write = touch == Touch::Write;
    let access = match sharing {
        Sharing::Unsynchronized => host.state().begin_collection_access(id, is_write),
        _ => None,
    };
    // In a scenario, the object's one slot stands for its contents.
    let slot = host.scenario().source.is_none().then(|| host.state().objects[id].slots);
    if !has_just_used(host, owner) {
        host.yield_if_shared(id, slot.map_or(locations::contents(owner), Location::word));
    }
    if let Some(access) = access.filter(|_| host.state().objects[id].phase != Phase::Freed) {
        host.state().check_collection_access(id, access);
    }
    match slot {
        Some(slot) => _ = access_without_yield(host, id, slot, is_write.then_some(0)),
        None => record_access(host, owner, sharing, touch),
    }
    host.state().emit_event(Event::Use(owner));
    host.check_running()
}

fn record_access(host: &Host, owner: Value, sharing: Sharing, touch: Touch) {
    let (state, location) = (&mut *host.state(), locations::contents(owner));
    let address = get_object(owner).map(|id| state.objects[id].address);
    if state.machine.is_concurrent() && address.is_none_or(|it| state.machine.is_shared(it)) {
        address.inspect(|&it| state.machine.touch(Location::existence(it), Touch::Read));
        state.machine.touch(location, touch);
        state.log_access(location, touch == Touch::Write);
        if sharing == Sharing::Synchronized {
            state.machine.synchronize_through(location);
        }
    }
}

fn get_wait(owner: Value) -> Wait {
    Wait::Wake(locations::contents(owner).0 as usize)
}

/// Reads an owner's contents.
pub fn read<C: Contents + Default, T: Hash>(
    host: &Host,
    owner: Value,
    sharing: Sharing,
    reader: impl FnOnce(&C) -> T,
) -> Run<T> {
    begin_access(host, owner, sharing, Touch::Read)?;
    Ok(read_in_step(host, owner, reader))
}

/// Reads them with no step of its own, even if the owner is freed. That is sound only for contents
/// that no other thread changes.
pub fn read_in_step<C: Contents + Default, T: Hash>(
    host: &Host,
    owner: Value,
    reader: impl FnOnce(&C) -> T,
) -> T {
    let state = &mut *host.state();
    let result = match state.contents.get(owner) {
        Some(contents) => reader(contents),
        None => reader(&C::default()),
    };
    state.machine.hash_observed_value(&result);
    result
}

/// Changes an owner's contents, and wakes the threads that wait for them. If the owner is shared,
/// so is all that they then refer to, which takes time in proportion to their references.
pub fn write<C: Contents + Default, T: Hash>(
    host: &Host,
    owner: Value,
    sharing: Sharing,
    writer: impl FnOnce(&mut C) -> T,
) -> Run<T> {
    let result = write_items(host, owner, sharing, &[], writer)?;
    host.state().share_contents(owner);
    Ok(result)
}

/// The same for a collection, in constant time. `added` are the only new pointers in it.
pub fn write_items<C: Contents + Default, T: Hash>(
    host: &Host,
    owner: Value,
    sharing: Sharing,
    added: &[Referent],
    writer: impl FnOnce(&mut C) -> T,
) -> Run<T> {
    begin_access(host, owner, sharing, Touch::Write)?;
    let state = &mut *host.state();
    let result = writer(state.contents.get_mut(owner));
    state.machine.hash_observed_value(&result);
    if state.is_shared_owner(owner) {
        added.iter().for_each(|&referent| state.share_address(state.get_referent_bits(referent)));
    }
    if sharing == Sharing::Synchronized {
        state.machine.wake_waiters(get_wait(owner));
    }
    Ok(result)
}

/// Drops the contents of an owner that is not an object, without releasing their references.
pub fn remove(host: &Host, owner: Value) {
    host.state().contents.remove(owner);
}

/// Waits until `is_ready` holds for an owner's synchronized contents, and applies `writer` in the
/// same step. Gives nothing if the clock reaches `deadline` first. `description` completes "waits
/// for", and `{}` in it stands for the owner.
pub fn wait_until<C: Contents + Default, T: Hash>(
    host: &Host,
    owner: Value,
    description: &'static str,
    deadline: Option<u64>,
    is_ready: impl Fn(&C) -> bool,
    writer: impl FnOnce(&mut C) -> T,
) -> Run<Option<T>> {
    let read_hash = host.state().machine.thread_mut().frame().read_hash;
    begin_access(host, owner, Sharing::Synchronized, Touch::Read)?;
    while !read_in_step(host, owner, &is_ready) {
        // A failed attempt leaves no trace, so that states with more of them are equal.
        host.state().machine.thread_mut().frame().read_hash = read_hash;
        let condition = Condition::Contents(owner, description);
        if !wait_with_deadline(
            host,
            condition,
            get_wait(owner),
            locations::contents(owner),
            deadline,
        )? {
            return Ok(None);
        }
        record_access(host, owner, Sharing::Synchronized, Touch::Read);
        host.state().emit_event(Event::Use(owner));
        host.check_running()?;
    }
    record_access(host, owner, Sharing::Synchronized, Touch::Write);
    let state = &mut *host.state();
    let result = writer(state.contents.get_mut(owner));
    state.machine.hash_observed_value(&result);
    state.share_contents(owner);
    state.machine.wake_waiters(get_wait(owner));
    Ok(Some(result))
}

/// How many threads are in [`wait_until`] for an owner, within a step that has written its contents.
pub fn count_waiters(host: &Host, owner: Value) -> usize {
    let state = &mut *host.state();
    let conditions =
        state.machine.run.alive.iter().map(|it| state.threads[usize::from(it)].condition);
    let count =
        conditions.filter(|it| matches!(it, Condition::Contents(it, _) if *it == owner)).count();
    state.machine.hash_observed_value(count);
    count
}

/// Whether an owner's synchronized contents have reached a state that they never leave. Delaying
/// such a test changes nothing, so it needs no step of its own when it holds.
pub fn has_reached<C: Contents>(
    host: &Host,
    owner: Value,
    is_final: impl FnOnce(&C) -> bool,
) -> bool {
    let state = &mut *host.state();
    let has_reached = state.contents.get(owner).is_some_and(is_final);
    if has_reached && state.machine.is_concurrent() {
        state.machine.touch(locations::contents(owner), Touch::Read);
        state.machine.acquire_clock(locations::contents(owner));
    }
    state.machine.hash_observed_value(has_reached);
    has_reached
}

/// Records that the running step depends on an owner's contents, which the front end has cached.
#[inline]
pub fn record_dependency(host: &Host, owner: Value) {
    host.state().machine.touch(locations::contents(owner), Touch::Read);
}

/// Releases what a deallocating object's contents own. They keep their pointers, which dangle as
/// they do in Foundation's storage.
#[inline(never)]
pub(crate) fn release_references(host: &Host, id: ObjectId) -> Run {
    let owner = Value::Object(id);
    if host.state().objects[id].shape == Shape::Foundation(FoundationClass::MutableArray) {
        // This is no `collection-race`: a race with it is a use after free under another schedule.
        let slot = host.state().objects[id].slots;
        access_word(host, id, slot, Some(0));
        host.state().emit_event(Event::Use(owner));
        host.check_running()?;
    }
    let mut references = Vec::new();
    host.state().contents.visit_references(owner, &mut |strength, _, referent| {
        references.push((strength, referent))
    });
    for (strength, referent) in references {
        let bits = host.state().get_referent_bits(referent);
        match strength {
            Strength::Unowned | Strength::Manual => {}
            _ if bits == 0 => {}
            Strength::Strong | Strength::Registration => {
                let value = host.state().get_referent_value(referent);
                host.0.interpreter.release_value(host, value)?;
            }
            Strength::Buffer | Strength::WeakSlot => {
                if strength == Strength::WeakSlot {
                    call_runtime(host, Call::DestroyWeak(memory::get_slot(host, bits as u64)?))?;
                }
                memory::free(host, bits as u64)?;
            }
        }
    }
    Ok(())
}
