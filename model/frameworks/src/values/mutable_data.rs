//! `NSMutableData`.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::Sharing;
use archeck_objc::memory::reserve_contents;

use super::data::{Data, allocate_storage, read_data, read_stored};
use super::methods::{check_range, define_factory};
use crate::text::has_library_storage;
use crate::types::Range;

/// A larger capacity is not allocated in advance.
const MAX_INITIAL_CAPACITY: u64 = 1 << 16;

/// The contents at the start of a mutation, which counts as a write.
fn begin_mutation(context: &Context, this: Id) -> Run<Data> {
    if !has_library_storage(context, this, "NSData", "bytes")? {
        return Err(context.report_unsupported("mutating a subclass of `NSMutableData`"));
    }
    context.write(this, Sharing::Unsynchronized, |it: &mut Data| *it)
}

/// Sets the length of `this`, whose contents are `old`, and returns the address of its bytes. New
/// bytes are zero. Growth beyond the capacity frees the old buffer.
fn resize_data(context: &Context, this: Id, old: Data, length: u64) -> Run<Pointer> {
    let mut new = Data { length, ..old };
    if length > old.capacity {
        new.capacity = length.max(2 * old.capacity);
        new.address = context.allocate_buffer(new.capacity)?;
        context.write_bytes(new.address, &context.read_bytes(old.address, old.length)?)?;
    } else {
        context.fill_bytes(old.address.offset(old.length), length.saturating_sub(old.length), 0)?;
    }
    context.write(this, Sharing::Unsynchronized, |it| *it = new)?;
    context.free(if length > old.capacity { old.address } else { Pointer::NULL })?;
    Ok(new.address)
}

/// Replaces the range that `get_range` gives for the old length. That may extend beyond the end.
fn replace_bytes(
    context: &Context,
    this: Id,
    get_range: &dyn Fn(u64) -> Range,
    bytes: &[u8],
) -> Run {
    let old = begin_mutation(context, this)?;
    let Range { location, length } = get_range(old.length);
    check_range(context, Range { location, length: 0 }, old.length as usize)?;
    let end = location.saturating_add(length).min(old.length);
    let tail_length = if length == bytes.len() as u64 { 0 } else { old.length - end };
    let tail = context.read_bytes(old.address.offset(end), tail_length)?;
    let address =
        resize_data(context, this, old, old.length - (end - location) + bytes.len() as u64)?;
    context.write_bytes(address.offset(location), &[bytes, &tail].concat())
}

/// Null stands for zeros.
fn read_replacement(context: &Context, address: Pointer, length: u64) -> Run<Vec<u8>> {
    match address {
        Pointer::NULL => reserve_contents(context.host, length).map(|()| vec![0; length as usize]),
        _ => context.read_bytes(address, length),
    }
}

pub fn define(library: &mut Library) {
    const END: fn(u64) -> Range = |location| Range { location, length: 0 };
    let class = &mut library.class("NSMutableData", Some("NSData"));
    define_factory::<u64>(class, "dataWithCapacity:", "initWithCapacity:");
    define_factory::<u64>(class, "dataWithLength:", "initWithLength:");
    class
        .method("initWithCapacity:", |context: &Context, this: Id, capacity: u64| {
            allocate_storage(context, this, 0, capacity.min(MAX_INITIAL_CAPACITY)).map(|_| this)
        })
        .method("initWithLength:", |context: &Context, this: Id, length: u64| {
            allocate_storage(context, this, length, length).map(|_| this)
        })
        .method("mutableBytes", |context: &Context, this: Id| {
            Ok(read_stored(context, this)?.address)
        })
        .method("setLength:", |context: &Context, this: Id, length: u64| {
            resize_data(context, this, begin_mutation(context, this)?, length).map(drop)
        })
        .method("increaseLengthBy:", |context: &Context, this: Id, count: u64| {
            let old = begin_mutation(context, this)?;
            resize_data(context, this, old, old.length.saturating_add(count)).map(drop)
        })
        .method(
            "appendBytes:length:",
            |context: &Context, this: Id, bytes: Pointer, length: u64| {
                replace_bytes(context, this, &END, &context.read_bytes(bytes, length)?)
            },
        )
        .method("appendData:", |context: &Context, this: Id, data: Id| {
            replace_bytes(context, this, &END, &read_data(context, data)?)
        })
        .method("setData:", |context: &Context, this: Id, data: Id| {
            let bytes = read_data(context, data)?;
            replace_bytes(context, this, &|length| Range { location: 0, length }, &bytes)
        })
        .method("resetBytesInRange:", |context: &Context, this: Id, range: Range| {
            let zeros = read_replacement(context, Pointer::NULL, range.length)?;
            replace_bytes(context, this, &|_| range, &zeros)
        })
        .method(
            "replaceBytesInRange:withBytes:",
            |context: &Context, this: Id, range: Range, bytes: Pointer| {
                replace_bytes(context, this, &|_| range, &context.read_bytes(bytes, range.length)?)
            },
        )
        .method(
            "replaceBytesInRange:withBytes:length:",
            |context: &Context, this: Id, range: Range, bytes: Pointer, length: u64| {
                replace_bytes(context, this, &|_| range, &read_replacement(context, bytes, length)?)
            },
        );
}
