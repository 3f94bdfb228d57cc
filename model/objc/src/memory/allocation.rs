//! Allocates and frees a compiled program's variables, literals and `malloc` blocks.

use archeck_base::{FindingKind, NameId, RecordId, RecordKind};
use archeck_engine::{Allocation, Location, Touch};
use archeck_reference::{Event, Made};
use archeck_runtime::{WORD, block, cell};

use crate::builtin::Classes;
use crate::frames::{CHECK_INTERVAL, count_instructions, report_fault};
use crate::limits::{self, Limit};
use crate::program::{MemoryKind, Shape};
use crate::state::State;
use crate::state::objects::{Phase, Placement};
use crate::trace::Action;
use crate::{End, Exit, Host, Run};

/// The bits of a word that was never written. As a pointer it is wild.
pub const UNINITIALIZED: u64 = 0x0bad_0bad_0bad_0bad;
/// The first word of a block literal on the stack.
pub const STACK_BLOCK_ISA: u64 = Classes::STACK_BLOCK as u64;
/// The same for one that is global or `noescape`.
pub const GLOBAL_BLOCK_ISA: u64 = Classes::GLOBAL_BLOCK as u64;
/// The same for a copy.
pub const HEAP_BLOCK_ISA: u64 = Classes::HEAP_BLOCK as u64;

/// Allocates untyped memory, which is zeroed or else [`UNINITIALIZED`].
#[inline]
pub fn allocate(
    host: &Host,
    kind: MemoryKind,
    name: NameId,
    size: u64,
    is_zeroed: bool,
) -> Run<u64> {
    allocate_aligned(host, kind, name, size, is_zeroed, WORD)
}

/// The same at a multiple of `alignment`, if that is at most 64 KiB.
#[inline]
pub fn allocate_aligned(
    host: &Host,
    kind: MemoryKind,
    name: NameId,
    size: u64,
    is_zeroed: bool,
    alignment: usize,
) -> Run<u64> {
    // Filling a large block takes time. A size past the memory limit is reported as that.
    if (CHECK_INTERVAL..=(limits::WORDS * WORD) as u64).contains(&size) {
        count_instructions(host, size / WORD as u64)?;
    }
    let state = &mut *host.state();
    let is_dynamic = matches!(kind, MemoryKind::Heap | MemoryKind::Library);
    let machine = &mut state.machine;
    let Some(address) =
        machine.heap.allocate_aligned(machine.current, size as usize, is_dynamic, alignment)
    else {
        state.end_execution(End::CutShort(Limit::Memory));
        return Err(Exit::Stop);
    };
    let start = machine.heap.find(address).expect("it was just allocated");
    machine.heap.allocation_mut(start).label = name;
    if machine.heap.allocation(start).is_shared {
        machine.touch_allocation(start);
    }
    for word in (0..size.div_ceil(WORD as u64) as u32).take_while(|_| !is_zeroed) {
        machine.heap.replace(start.offset(word), UNINITIALIZED);
    }
    if kind != MemoryKind::Local {
        machine.hash_observed_value(address);
        let placement = if is_dynamic { Placement::Heap } else { Placement::Constant };
        let id = state.register(address, address, Shape::Memory(kind, name), placement);
        state.record_action(|_| {
            (kind == MemoryKind::Heap).then_some(Action::Event(Event::Made(id, Made::Storage)))
        });
    }
    Ok(address as u64)
}

/// Writes the initial words of a global, by their indexes, and lets every thread reach it.
pub fn initialize_global(host: &Host, address: u64, words: impl Iterator<Item = (u32, u64)>) {
    let heap = &mut host.state().machine.heap;
    let start = heap.find(address as usize).expect("it was allocated");
    words.for_each(|(index, bits)| _ = heap.replace(start.offset(index), bits));
    heap.share(start);
}

/// Makes a local variable's memory a block literal or a `__block` cell, unless it is one already. A
/// block `is_global` if its isa says so. One that is not `is_local` lasts for the whole execution.
pub fn register_record(
    host: &Host,
    address: u64,
    record: RecordId,
    is_global: bool,
    is_local: bool,
) {
    let (state, address) = (&mut *host.state(), address as usize);
    let is_new = |it: &&Allocation| it.address == address && it.is_live && it.object.is_none();
    if state.machine.heap.find_allocation(address).map(|it| it.1).filter(is_new).is_some() {
        let (header_size, made) = match state.program.declarations.records[record as usize].kind {
            RecordKind::Cell(_) => (cell::VALUE_WITHOUT_HELPERS, Made::StackCell),
            _ if is_global => (block::CAPTURES, Made::GlobalBlock),
            _ => (block::CAPTURES, Made::StackBlock),
        };
        let placement = if is_local { Placement::Stack } else { Placement::Constant };
        let id = state.register(address, address + header_size, Shape::Record(record), placement);
        state.emit_event(Event::Made(id, made));
    }
}

/// The fast path of [`end_local`], which needs no instruction to have begun. Returns false if the
/// variable has an id.
#[inline]
pub fn try_end_local(host: &Host, address: u64) -> bool {
    let heap = &mut host.state().machine.heap;
    match heap.find_allocation(address as usize) {
        Some((_, allocation)) if !allocation.is_live => {}
        Some((start, allocation)) if allocation.object.is_none() => heap.retire(start),
        Some(_) => return false,
        None => {}
    }
    true
}

/// Ends the scope of a local variable, unless it has ended.
pub fn end_local(host: &Host, address: u64) -> Run {
    if try_end_local(host, address) {
        return Ok(());
    }
    let object =
        host.state().machine.heap.find_allocation(address as usize).and_then(|it| it.1.object);
    let id = object.expect("only a variable with an id is left");
    host.yield_if_shared(id, Location::existence(address as usize));
    host.state().end_scope(id);
    host.check_running()
}

/// Frees memory of kind `Heap` or `Library`. Anything else is a `bad-free`.
pub fn free(host: &Host, address: u64) -> Run {
    let address = address as usize;
    let find =
        |state: &State| state.machine.heap.find_allocation(address).and_then(|it| it.1.object);
    if let Some(id) = { find(&host.state()) } {
        host.yield_if_shared(id, Location::existence(address));
    }
    let mut state = host.state();
    let id = find(&state);
    let message = match id.map(|id| (id, &state.objects[id])) {
        Some((id, it))
            if it.placement == Placement::Heap && matches!(it.shape, Shape::Memory(..)) =>
        {
            if it.address != address {
                format!(
                    "`free` is given a pointer into {}, and not to its start",
                    state.get_label(id)
                )
            } else if it.phase == Phase::Freed {
                state.machine.touch(Location::existence(address), Touch::Read);
                format!("{} is freed after it was freed", state.get_label(id))
            } else {
                state.end_scope(id);
                drop(state);
                return host.check_running();
            }
        }
        _ => format!(
            "`free` is given {}, which `malloc` did not return",
            describe_pointer(&state, address)
        ),
    };
    drop(state);
    Err(report_fault(host, FindingKind::BadFree, id, message))
}

fn describe_pointer(state: &State, address: usize) -> String {
    match state.machine.heap.find_allocation(address) {
        Some(_) => format!("the address of {}", state.describe_address(address)),
        None => format!("{address:#x}"),
    }
}

/// The size of the live dynamic allocation that starts at `address`.
pub fn find_size(host: &Host, address: u64) -> Option<u64> {
    let machine = &mut host.state().machine;
    machine.touch(Location::existence(address as usize), Touch::Read);
    let (_, allocation) = machine.heap.find_allocation(address as usize)?;
    (allocation.address == address as usize && allocation.is_live && allocation.is_dynamic)
        .then_some(allocation.size.into())
}

/// Counts memory that a library is about to take for contents, against the execution's limit.
pub fn reserve_contents(host: &Host, size: u64) -> Run {
    let mut state = host.state();
    state.run.contents_size = state.run.contents_size.saturating_add(size);
    if state.run.contents_size > (limits::WORDS * WORD) as u64 {
        state.end_execution(End::CutShort(Limit::Memory));
    }
    drop(state);
    host.check_running()?;
    count_instructions(host, size / WORD as u64)
}
