//! Finds the memory of an access, or reports why there is none.

use archeck_base::FindingKind;
use archeck_engine::{Location, Touch, WordIndex};
use archeck_reference::{Event, Value};
use archeck_runtime::{STORE_SENTINEL, WORD};

use crate::frames::{report_fault, report_unsupported};
use crate::state::State;
use crate::state::objects::Placement;
use crate::trace::Action;
use crate::{Exit, Host, Run};

/// An address this close to null or to the store sentinel is taken for a field of it.
const MAX_FIELD_OFFSET: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub enum Region {
    Constant,
    /// An allocation's first word, and its address.
    Heap(WordIndex, usize),
}

impl Region {
    pub fn get_word(self, address: u64) -> WordIndex {
        let Self::Heap(start, base) = self else { unreachable!("a constant is never written") };
        start.offset(((address as usize - base) / WORD) as u32)
    }
}

/// Checks an access, after a scheduling point if its memory is shared.
pub fn resolve(host: &Host, address: u64, length: u64, touch: Touch) -> Run<Region> {
    let state = host.state();
    let allocation = state.machine.heap.find_allocation(address as usize);
    let is_visible =
        state.machine.is_concurrent() && allocation.is_some_and(|(_, it)| it.is_shared);
    let is_stable = touch == Touch::Read
        && allocation.and_then(|it| it.1.object).is_some_and(|id| state.is_stable(id));
    drop(state);
    if is_visible && is_stable {
        host.pass_optional_point(false, Location::word(address as usize));
    } else if is_visible {
        host.yield_before(Location::word(address as usize));
        let mut state = host.state();
        let object =
            state.machine.heap.find_allocation(address as usize).and_then(|it| it.1.object);
        object.inspect(|&id| state.log_lifetime_access(id, false));
    }
    host.check_running()?;
    check_access(host, address, length, touch)
}

/// Checks a write that the runtime is about to make, in a step of its own.
pub fn resolve_in_step(host: &Host, address: u64, length: u64) -> Run<Region> {
    check_access(host, address, length, Touch::Write)
}

pub(super) fn check_access(host: &Host, address: u64, length: u64, touch: Touch) -> Run<Region> {
    let region = find_region(&host.state(), address, length, touch);
    region.ok_or_else(|| report_invalid_access(host, address, length, touch))
}

fn find_region(state: &State, address: u64, length: u64, touch: Touch) -> Option<Region> {
    let Some((start, allocation)) = state.machine.heap.find_allocation(address as usize) else {
        let bytes = state.program.source.as_ref()?.get_constant_bytes(address)?;
        return (touch == Touch::Read && length <= bytes.len() as u64).then_some(Region::Constant);
    };
    let offset = address.checked_sub(allocation.address as u64)?;
    let first_offset = if touch == Touch::Read { 0 } else { allocation.protected_size.into() };
    let is_inside = offset >= first_offset && offset.checked_add(length)? <= allocation.size.into();
    let is_known = allocation.is_shared || start.get_thread() == state.machine.current;
    // Dynamic memory with no id is the runtime's own.
    let is_programs = allocation.object.is_some() || !allocation.is_dynamic;
    (is_inside && allocation.is_live && is_known && is_programs)
        .then_some(Region::Heap(start, allocation.address))
}

#[cold]
fn report_invalid_access(host: &Host, address: u64, length: u64, touch: Touch) -> Exit {
    let mut state = host.state();
    let (verb, is_near) = (if touch == Touch::Read { "read" } else { "write" }, |base: u64| {
        address.abs_diff(base) < MAX_FIELD_OFFSET
    });
    let describe_overflow = |label: &str, offset: i64, size: u64| {
        let bytes = if length == 1 { "1 byte".to_owned() } else { format!("{length} bytes") };
        format!("a {verb} of {bytes} at offset {offset} is outside {label}, which has {size}")
    };
    let (heap, program) = (&state.machine.heap, state.program.clone());
    let constant = program.source.as_ref().and_then(|it| it.find_constant(address));
    let allocation = heap.find_allocation(address as usize).map(|it| it.1);
    let (kind, object, message) = match (allocation, constant) {
        (Some(allocation), _) if allocation.object.is_some() || !allocation.is_dynamic => {
            let (object, start, size) =
                (allocation.object, allocation.address, allocation.size.into());
            let label = object.map_or_else(
                || format!("`{}`", program.name(allocation.label)),
                |id| state.get_label(id),
            );
            let offset = address.wrapping_sub(start as u64) as i64;
            if let Some(id) = object.filter(|_| !allocation.is_live) {
                state.machine.touch(Location::existence(start), Touch::Read);
                state.record_action(|_| Some(Action::FreedAccess(id)));
                match state.objects[id].placement {
                    Placement::Stack => (
                        FindingKind::UseAfterScope,
                        object,
                        format!("{label} is used after its scope ended"),
                    ),
                    _ => (
                        FindingKind::UseAfterFree,
                        object,
                        format!("{label} is used after it was freed"),
                    ),
                }
            } else if offset < 0 || (offset as u64).saturating_add(length) > size {
                (FindingKind::OutOfBounds, object, describe_overflow(&label, offset, size))
            } else if offset < allocation.protected_size.into() && touch == Touch::Write {
                (
                    FindingKind::OutOfBounds,
                    object,
                    format!("a write at offset {offset} is in the header of {label}"),
                )
            } else {
                drop(state);
                return report_unsupported(
                    host,
                    "passing a disguised pointer between threads".into(),
                );
            }
        }
        (_, Some((name, bytes, offset))) => {
            match format!("the constant `{}`", program.name(name)) {
                label if touch == Touch::Write => {
                    (FindingKind::Crash, None, format!("{label} is written"))
                }
                label => (
                    FindingKind::OutOfBounds,
                    None,
                    describe_overflow(&label, offset, bytes.len() as u64),
                ),
            }
        }
        _ if address.min(address.wrapping_neg()) < MAX_FIELD_OFFSET => (
            FindingKind::NullDereference,
            None,
            format!("a {verb} goes through a null pointer, at address {address:#x}"),
        ),
        _ if is_near(STORE_SENTINEL as u64) => {
            state.emit_event(Event::Use(Value::Sentinel));
            return Exit::Stop;
        }
        _ => match heap.find_retired_label(address as usize) {
            Some(label) => (
                FindingKind::UseAfterScope,
                None,
                format!("`{}` is used after its scope ended", program.name(label)),
            ),
            None => (
                FindingKind::WildPointer,
                None,
                format!("a {verb} goes through {address:#x}, which points to no memory"),
            ),
        },
    };
    drop(state);
    report_fault(host, kind, object, message)
}
