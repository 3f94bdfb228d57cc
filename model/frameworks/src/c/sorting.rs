//! `qsort` and `bsearch`.

use std::cmp::Ordering;

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;

use crate::sorting::merge_sort;

type Comparator<'a> = &'a dyn Fn(Pointer, Pointer) -> Run<i32>;

pub fn define(library: &mut Library) {
    library
        .function(
            "qsort",
            |context: &Context, base: Pointer, count: u64, size: u64, compare: Pointer| {
                sort(context, base, count, size, &|a, b| context.call(compare, (a, b)))
            },
        )
        .function(
            "qsort_r",
            |context: &Context,
             base: Pointer,
             count: u64,
             size: u64,
             data: u64,
             compare: Pointer| {
                sort(context, base, count, size, &|a, b| context.call(compare, (data, a, b)))
            },
        )
        .function(
            "qsort_b",
            |context: &Context, base: Pointer, count: u64, size: u64, block: Id| {
                sort(context, base, count, size, &|a, b| context.call_block(block, (a, b)))
            },
        )
        .function("bsearch", search);
}

fn sort(context: &Context, base: Pointer, count: u64, size: u64, compare: Comparator) -> Run {
    if count < 2 || size == 0 {
        return Ok(());
    }
    let bytes = context.read_bytes(base, count.saturating_mul(size))?;
    // The array is within the memory limit, so its offsets have 32 bits.
    let mut offsets = Vec::from_iter((0..bytes.len() as u32).step_by(size as usize));
    merge_sort(&mut offsets, &|left, right| {
        Ok(compare(base.offset(left.into()), base.offset(right.into()))? > 0)
    })?;
    let sorted = offsets.iter().flat_map(|&offset| &bytes[offset as usize..][..size as usize]);
    context.write_bytes(base, &Vec::from_iter(sorted.copied()))
}

fn search(
    context: &Context,
    key: Pointer,
    base: Pointer,
    count: u64,
    size: u64,
    compare: Pointer,
) -> Run<Pointer> {
    let mut indexes = 0..count;
    while !indexes.is_empty() {
        let middle = indexes.start.midpoint(indexes.end);
        let element = base.offset(middle.wrapping_mul(size));
        match context.call::<i32>(compare, (key, element))?.cmp(&0) {
            Ordering::Equal => return Ok(element),
            Ordering::Less => indexes.end = middle,
            Ordering::Greater => indexes.start = middle + 1,
        }
    }
    Ok(Pointer::NULL)
}
