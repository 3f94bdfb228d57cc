//! Accesses to ranges of bytes.

use archeck_engine::{Mode, Touch};
use archeck_runtime::WORD;

use super::resolution::{check_access, resolve};
use super::words::{
    load, load_resolved, peek, split_access, store, store_resolved, try_load, try_store,
};
use crate::entry_points::get_object;
use crate::frames::count_instructions;
use crate::trace::Action;
use crate::{Host, Run};

/// The pieces of a range that each lie in one word: their addresses and sizes.
fn iter_pieces(start: u64, length: u64) -> impl Iterator<Item = (u64, usize)> {
    let addresses = std::iter::successors(Some(start), |&it| Some(split_access(it).1));
    let end = start + length;
    addresses
        .take_while(move |&it| it < end)
        .map(move |it| (it, split_access(it).0.min((end - it) as usize)))
}

/// Reads a range in one step.
pub fn read_bytes(host: &Host, address: u64, length: u64) -> Run<Vec<u8>> {
    if length == 0 {
        return Ok(Vec::new());
    }
    let region = resolve(host, address, length, Touch::Read)?;
    let (mut bytes, mut state) = (Vec::with_capacity(length as usize), host.state());
    for (address, size) in iter_pieces(address, length) {
        bytes.extend(
            &load_resolved(&mut state, region, address, size, Mode::Slot).to_le_bytes()[..size],
        );
    }
    drop(state);
    count_instructions(host, length / WORD as u64).map(|()| bytes)
}

/// A byte, with no step and no check.
pub fn peek_byte(host: &Host, address: u64) -> Option<u8> {
    let constant = host.scenario().source.as_ref()?.read_constant(address, 1);
    constant.or_else(|| Some(peek(host, address & !7)? >> (address % 8 * 8))).map(|it| it as u8)
}

/// Reads, in one step, the shortest non-empty range that `is_complete`, or else `max_length` bytes.
pub fn read_until(
    host: &Host,
    address: u64,
    max_length: u64,
    is_complete: &dyn Fn(&[u8]) -> bool,
) -> Run<Vec<u8>> {
    loop {
        let (mut peeked, mut length) = (Vec::new(), 0);
        while length < max_length && (length == 0 || !is_complete(&peeked)) {
            length += 1;
            // Past the end of the memory this stops, and the read reports that.
            let Some(byte) = peek_byte(host, address.wrapping_add(length - 1)) else { break };
            peeked.push(byte);
        }
        let mut bytes = read_bytes(host, address, length)?;
        // Another thread may have changed the bytes before the read's step.
        let end = (1..=bytes.len()).find(|&end| is_complete(&bytes[..end]));
        if end.is_some() || length == max_length {
            bytes.truncate(end.unwrap_or(bytes.len()));
            return Ok(bytes);
        }
    }
}

/// Writes a range in one step.
pub fn write_bytes(host: &Host, address: u64, bytes: &[u8]) -> Run {
    write_range(host, address, bytes.len() as u64, |offset, size| {
        bytes[offset..][..size].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    })
}

/// Sets each byte of a range, in one step.
pub fn fill(host: &Host, address: u64, length: u64, byte: u8) -> Run {
    write_range(host, address, length, |_, _| u64::from_le_bytes([byte; WORD]))
}

fn write_range(
    host: &Host,
    start: u64,
    length: u64,
    get_bits: impl Fn(usize, usize) -> u64,
) -> Run {
    if length == 0 {
        return Ok(());
    }
    let region = resolve(host, start, length, Touch::Write)?;
    for (address, size) in iter_pieces(start, length) {
        let bits = get_bits((address - start) as usize, size);
        if !try_store(host, address, size, bits) {
            store_resolved(host, region, address, size, bits, Mode::Slot)?;
        }
        host.state().record_action(|state| {
            let (_, allocation) = state.machine.heap.find_allocation(address as usize)?;
            let object = get_object(state.objects.identify(bits as usize))?;
            (!allocation.is_dynamic)
                .then(|| Action::RawCopy(object, state.describe_address(address as usize)))
        });
    }
    count_instructions(host, length / WORD as u64)
}

/// Copies a range, which may overlap its destination. Another thread can see it torn: a short one is
/// read and written word by word, and a long one in two halves.
pub fn copy(host: &Host, to: u64, from: u64, length: u64) -> Run {
    const MAX_TORN_LENGTH: u64 = 64;
    if length > MAX_TORN_LENGTH {
        let middle = (length / 2).next_multiple_of(WORD as u64);
        check_access(host, from, length, Touch::Read)?;
        let first = read_bytes(host, from, middle)?;
        let second = read_bytes(host, from + middle, length - middle)?;
        check_access(host, to, length, Touch::Write)?;
        write_bytes(host, to, &first)?;
        return write_bytes(host, to + middle, &second);
    }
    let pieces =
        (0..length).step_by(WORD).map(|offset| (offset, WORD.min((length - offset) as usize)));
    let mut words = [0; MAX_TORN_LENGTH as usize / WORD];
    for ((offset, size), word) in pieces.clone().zip(&mut words) {
        let address = from.wrapping_add(offset);
        *word =
            try_load(host, address, size).map_or_else(|| load(host, address, size, None), Ok)?;
    }
    for ((offset, size), word) in pieces.zip(words) {
        let address = to.wrapping_add(offset);
        if !try_store(host, address, size, word) {
            store(host, address, size, word, None)?;
        }
    }
    Ok(())
}
