//! Accesses of at most a word.

use std::collections::hash_map::Entry;
use std::sync::atomic::Ordering;

use archeck_base::{FindingKind, Ownership};
use archeck_engine::{Allocation, Location, Mode, Touch, WordIndex, is_sparse_address, strip_tag};
use archeck_reference::{Event, Made, ObjectId, Slot, Value};
use archeck_runtime::WORD;

use super::resolution::{Region, resolve, resolve_in_step};
use crate::frames::{report_fault, report_unsupported};
use crate::state::State;
use crate::trace::Action;
use crate::{Assumptions, Host, Run};

/// The mask of the low `size` bytes, from 1 to 8.
#[inline]
const fn get_mask(size: usize) -> u64 {
    u64::MAX >> (64 - 8 * size)
}

#[inline]
const fn extract(word: u64, address: u64, size: usize) -> u64 {
    word >> (address % 8 * 8) & get_mask(size)
}

#[inline]
const fn insert(word: u64, address: u64, size: usize, bits: u64) -> u64 {
    let (mask, shift) = (get_mask(size), address % 8 * 8);
    word & !(mask << shift) | (bits & mask) << shift
}

#[inline]
const fn is_in_one_word(address: u64, size: usize) -> bool {
    address as usize % WORD + size <= WORD
}

/// The word of a valid access that no other thread and no trace can observe, and its offset.
#[inline]
fn find_private_word(
    state: &State,
    address: u64,
    size: usize,
) -> Option<(WordIndex, &Allocation, usize)> {
    let machine = &state.machine;
    let (start, allocation) = machine.heap.find_allocation(address as usize)?;
    let offset = (address as usize).wrapping_sub(allocation.address);
    let is_private =
        !machine.is_concurrent() || !allocation.is_shared && start.get_thread() == machine.current;
    (offset < allocation.size as usize
        && offset + size <= allocation.size as usize
        && allocation.is_live
        && is_in_one_word(address, size)
        && is_private
        && (state.run.recorder.is_none() || allocation.object.is_none()))
    .then(|| (start.offset((offset / WORD) as u32), allocation, offset))
}

/// The fast path of [`load`], which needs no instruction to have begun.
#[inline]
pub fn try_load(host: &Host, address: u64, size: usize) -> Option<u64> {
    let state = host.state();
    match find_private_word(&state, address, size) {
        Some((index, ..)) => Some(extract(state.machine.heap.word(index).bits, address, size)),
        None => host.scenario().source.as_ref()?.read_constant(address, size),
    }
}

/// The fast path of [`store`]. Returns false if it does not apply.
#[inline]
pub fn try_store(host: &Host, address: u64, size: usize, bits: u64) -> bool {
    let state = &mut *host.state();
    let Some((index, allocation, offset)) = find_private_word(state, address, size) else {
        return false;
    };
    let new = insert(state.machine.heap.word(index).bits, address, size, bits);
    let needs_more = allocation.is_watched
        || offset < usize::from(allocation.protected_size)
        || allocation.is_shared && is_sparse_address(strip_tag(new));
    if !needs_more {
        state.machine.heap.replace(index, new);
    }
    !needs_more
}

fn get_mode(host: &Host, ordering: Option<Ordering>) -> Mode {
    let state = &mut *host.state();
    if ordering.is_some_and(|it| it != Ordering::SeqCst) && state.machine.is_concurrent() {
        state.run.dependencies.assumptions |= Assumptions::SEQUENTIAL_CONSISTENCY;
    }
    ordering.map_or(Mode::Slot, Mode::Atomic)
}

/// Reads an integer of 1 to 8 bytes, atomically if it has an ordering.
pub fn load(host: &Host, address: u64, size: usize, ordering: Option<Ordering>) -> Run<u64> {
    let region = resolve(host, address, size as u64, Touch::Read)?;
    let mode = get_mode(host, ordering);
    Ok(load_resolved(&mut host.state(), region, address, size, mode))
}

/// Writes one.
pub fn store(host: &Host, address: u64, size: usize, bits: u64, ordering: Option<Ordering>) -> Run {
    let region = resolve(host, address, size as u64, Touch::Write)?;
    store_resolved(host, region, address, size, bits, get_mode(host, ordering))
}

/// An atomic read-modify-write, which returns the old bits. If `change` gives none, it is a load
/// with `failure_ordering`.
pub fn update(
    host: &Host,
    address: u64,
    size: usize,
    (ordering, failure_ordering): (Ordering, Ordering),
    change: impl FnOnce(u64) -> Option<u64>,
) -> Run<u64> {
    if !is_in_one_word(address, size) {
        return Err(report_unsupported(host, "an atomic operation that is not aligned".into()));
    }
    let region = resolve(host, address, size as u64, Touch::Write)?;
    let (index, mode) = (region.get_word(address), get_mode(host, Some(ordering)));
    let word = host.state().machine.heap.word(index).bits;
    let old = extract(word, address, size);
    let Some(new) = change(old) else {
        return Ok(load_resolved(
            &mut host.state(),
            region,
            address,
            size,
            Mode::Atomic(failure_ordering),
        ));
    };
    let mut state = host.state();
    state.machine.hash_observed_value(old);
    replace_word(&mut state, index, address, insert(word, address, size, new), mode);
    if state.machine.is_ordered(index) {
        state.machine.order_update(index, address as usize, ordering);
    }
    record_step(&mut state, index, address, size, true);
    drop(state);
    notify_judge(host, index, address, word).map(|()| old)
}

/// [`update`] for two words, in one step.
pub fn update_pair(
    host: &Host,
    address: u64,
    ordering: Ordering,
    change: impl FnOnce([u64; 2]) -> Option<[u64; 2]>,
) -> Run<[u64; 2]> {
    if !address.is_multiple_of(WORD as u64) {
        return Err(report_unsupported(host, "an atomic operation that is not aligned".into()));
    }
    let region = resolve(host, address, 2 * WORD as u64, Touch::Write)?;
    let (mode, addresses) = (get_mode(host, Some(ordering)), [address, address + WORD as u64]);
    let old = addresses.map(|it| load_resolved(&mut host.state(), region, it, WORD, mode));
    for (address, bits) in addresses.into_iter().zip(change(old).into_iter().flatten()) {
        store_resolved(host, region, address, WORD, bits, mode)?;
    }
    Ok(old)
}

/// Splits an access at the end of its first word: the size of the first part, and the second's address.
pub(super) fn split_access(address: u64) -> (usize, u64) {
    (WORD - address as usize % WORD, (address | 7) + 1)
}

pub(super) fn load_resolved(
    state: &mut State,
    region: Region,
    address: u64,
    size: usize,
    mode: Mode,
) -> u64 {
    if let Region::Constant = region {
        return state
            .program
            .source
            .as_ref()
            .and_then(|it| it.read_constant(address, size))
            .unwrap_or(0);
    }
    if !is_in_one_word(address, size) {
        let (low_size, next) = split_access(address);
        let low = load_resolved(state, region, address, low_size, mode);
        return low | load_resolved(state, region, next, size - low_size, mode) << (8 * low_size);
    }
    let index = region.get_word(address);
    if state.machine.is_ordered(index) {
        state.check_race(index, address as usize, mode, None);
    }
    record_step(state, index, address, size, false);
    extract(state.machine.load(index, address as usize, mode), address, size)
}

pub(super) fn store_resolved(
    host: &Host,
    region: Region,
    address: u64,
    size: usize,
    bits: u64,
    mode: Mode,
) -> Run {
    if !is_in_one_word(address, size) {
        let (low_size, next) = split_access(address);
        store_resolved(host, region, address, low_size, bits, mode)?;
        return store_resolved(host, region, next, size - low_size, bits >> (8 * low_size), mode);
    }
    let (mut state, index) = (host.state(), region.get_word(address));
    let old = state.machine.heap.word(index).bits;
    replace_word(&mut state, index, address, insert(old, address, size, bits), mode);
    if state.machine.is_ordered(index) {
        let origin = state.get_origin();
        state.machine.order_store(index, address as usize, mode, false, origin);
    }
    record_step(&mut state, index, address, size, true);
    drop(state);
    notify_judge(host, index, address, old)
}

fn replace_word(state: &mut State, index: WordIndex, address: u64, new: u64, mode: Mode) {
    let old = state.machine.heap.replace(index, new);
    state.share_stored(index, new, mode);
    if state.machine.is_ordered(index) {
        state.record_change(index, address as usize & !7, [old, new]);
        state.check_race(index, address as usize, mode, Some(old));
    }
}

/// The slot of the word around `address`, if that is past the header of something with an id.
fn find_slot(state: &State, index: WordIndex, address: u64) -> Option<Slot> {
    let owner = state.machine.heap.allocation(index).object?;
    let offset = (address as usize).checked_sub(state.objects[owner].slots)?;
    Some(Slot { owner, index: (offset / WORD) as u32 })
}

/// Tells the judge of a store to a word that it follows. `old` is what the word held.
fn notify_judge(host: &Host, index: WordIndex, address: u64, old: u64) -> Run {
    let mut state = host.state();
    let slot =
        state.machine.heap.allocation(index).is_watched.then(|| find_slot(&state, index, address));
    let Some((slot, is_weak)) =
        slot.flatten().and_then(|it| Some((it, *state.objects.named_slots.get(&it)?)))
    else {
        return Ok(());
    };
    let new = state.machine.heap.word(index).bits;
    if is_weak && old != 0 && old != new {
        let (name, referent) =
            (state.describe_address(address as usize), state.objects.identify(old as usize));
        let label = state.describe_value(referent);
        drop(state);
        // objc4 diagnoses a registered slot that holds another pointer, and tolerates nil.
        return Err(match referent {
            Value::Object(id) if new != 0 => {
                let message = format!(
                    "{name} is a weak reference to {label}, and is overwritten without `objc_storeWeak`"
                );
                report_fault(host, FindingKind::Crash, Some(id), message)
            }
            _ => report_unsupported(
                host,
                "overwriting a `__weak` variable without the runtime".into(),
            ),
        });
    }
    state.touch_model(address as usize & !7, Touch::Plain);
    let value = state.objects.identify(new as usize);
    state.emit_unrecorded_event(Event::Write(slot, value));
    drop(state);
    host.check_running()
}

/// Adds an access to the trace.
fn record_step(state: &mut State, index: WordIndex, address: u64, size: usize, is_write: bool) {
    state.record_action(|state| {
        let slot = find_slot(state, index, address)?;
        let (object, bits) = (
            &state.objects[slot.owner],
            extract(state.machine.heap.word(index).bits, address, size),
        );
        let member = state.program.find_member(object.shape, address as usize - object.address);
        let is_pointer = member.map_or(state.objects.named_slots.contains_key(&slot), |it| {
            it.ownership != Ownership::Scalar
        });
        match state.objects.identify(bits as usize) {
            Value::Wild if is_sparse_address(bits) => None,
            value
                if size == WORD
                    && (is_pointer && value != Value::Wild
                        || matches!(value, Value::Object(_))) =>
            {
                Some(Action::Event(if is_write {
                    Event::Write(slot, value)
                } else {
                    Event::Read(slot, value)
                }))
            }
            // The rest of a record is the addresses of its helpers.
            _ if member.is_none() && state.program.get_record_kind(object.shape).is_some() => None,
            _ => {
                let (name, shift) = (state.describe_address(address as usize), 64 - 8 * size);
                Some(Action::Scalar {
                    owner: slot.owner,
                    name,
                    value: (bits << shift) as i64 >> shift,
                    is_write,
                })
            }
        }
    });
}

/// The slot at `address`, for a call into the runtime. The judge follows the word from now on.
pub fn get_slot(host: &Host, address: u64) -> Run<Slot> {
    let region = resolve_in_step(host, address, WORD as u64)?;
    if !address.is_multiple_of(WORD as u64) {
        return Err(report_unsupported(
            host,
            "a strong or weak variable that is not aligned".into(),
        ));
    }
    let (state, index) = (&mut *host.state(), region.get_word(address));
    state.register_local(index);
    let slot = find_slot(state, index, address).expect("the header cannot be written");
    if let Entry::Vacant(entry) = state.objects.named_slots.entry(slot) {
        entry.insert(false);
        state.machine.heap.allocation_mut(index).is_watched = true;
        if !std::mem::replace(&mut state.objects[slot.owner].is_announced, true) {
            state.emit_unrecorded_event(Event::Made(slot.owner, Made::Storage));
        }
        // The model's slots start as nil, except in the copy of a block.
        let value = state.objects.identify(state.machine.heap.word(index).bits as usize);
        if value != Value::Nil
            || state.program.get_record_kind(state.objects[slot.owner].shape).is_some()
        {
            state.emit_unrecorded_event(Event::Write(slot, value));
        }
    }
    Ok(slot)
}

/// Checks the memory of a C object such as a mutex, within the running step. Returns its allocation
/// and its first `size` bytes.
pub(crate) fn inspect_primitive(host: &Host, address: u64, size: usize) -> Run<(ObjectId, u64)> {
    let index = resolve_in_step(host, address, size as u64)?.get_word(address);
    if !is_in_one_word(address, size) {
        return Err(report_unsupported(host, "a lock that is not aligned".into()));
    }
    let state = &mut *host.state();
    state.register_local(index);
    let machine = &mut state.machine;
    let Allocation { address: start, object, .. } = *machine.heap.allocation(index);
    machine.touch(Location::existence(start), Touch::Read);
    machine.touch(Location::word(address as usize), Touch::Read);
    let bits = extract(machine.heap.word(index).bits, address, size);
    machine.hash_observed_value((object, bits));
    Ok((object.expect("the program's memory has an id"), bits))
}

/// The bits in a word that the program never changes, such as a block's descriptor, with no step.
pub fn peek(host: &Host, address: u64) -> Option<u64> {
    let state = host.state();
    let bits = state.machine.read_untracked(address as usize).map(|it| it as u64);
    bits.or_else(|| state.program.source.as_ref()?.read_constant(address, WORD))
}

/// Whether two unequal pointers are unequal whichever addresses the allocator reuses.
#[inline]
pub fn are_certainly_distinct(host: &Host, left: u64, right: u64) -> bool {
    let machine = &host.state().machine;
    let [Some((_, left)), Some((_, right))] =
        [left, right].map(|it| machine.heap.find_allocation(it as usize))
    else {
        return true;
    };
    left.words != right.words || left.is_live && right.is_live && !machine.is_concurrent()
}
