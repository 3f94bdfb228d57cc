//! Small objects come from per-thread free lists, with no header and no atomic operation.
//! Everything else comes from `malloc`.

use super::fork::Lazy;
use super::free_list::{GRANULE, get_link, get_size_index, reserve_regions};
use super::{abort, is_enabled, pointer, thread, zombie};
use crate::Purpose;

#[derive(PartialEq)]
enum Mode {
    Regions,
    Malloc,
    Zombies,
}

static MODE: Lazy<Mode> = Lazy::new(|| {
    if is_enabled("ARCHECK_ZOMBIES") {
        Mode::Zombies
    } else if is_enabled("ARCHECK_MALLOC") || !reserve_regions() {
        Mode::Malloc
    } else {
        Mode::Regions
    }
});

#[inline(always)]
pub(super) fn allocate(size: usize, purpose: Purpose) -> usize {
    let size_index = size.wrapping_sub(1) / GRANULE;
    let list = thread::get_cached().cache.0.get(size_index).filter(|list| list.head.get() != 0);
    let Some(list) = list else { return allocate_slow(size, purpose) };
    let chunk = list.head.get();
    list.free_capacity.set(list.free_capacity.get() + 1);
    // SAFETY: the head of this thread's list, whose chunks have `size_index + 1` granules.
    unsafe {
        list.head.set(get_link(chunk).get());
        // The runtime writes every byte of a block.
        if purpose != Purpose::Block {
            pointer::<[u8; GRANULE]>(chunk).write([0; GRANULE]);
            if size_index > 0 {
                pointer::<[u8; GRANULE]>(chunk + GRANULE).write_bytes(0, size_index);
            }
        }
    }
    chunk
}

#[cold]
#[inline(never)]
fn allocate_slow(size: usize, purpose: Purpose) -> usize {
    let size_index = size.wrapping_sub(1) / GRANULE;
    let list = thread::get_current().cache.0.get(size_index);
    if list.is_some_and(|list| *MODE == Mode::Regions && list.refill(size_index).is_some()) {
        return allocate(size, purpose);
    }
    // SAFETY: `calloc` has no preconditions. It aligns to 16 on every 64-bit Unix.
    match unsafe { libc::calloc(1, size.max(GRANULE)) }.expose_provenance() {
        0 => abort(format_args!("out of memory for {size} bytes")),
        address => address,
    }
}

/// # Safety
///
/// `address` came from [`allocate`], and is not used again.
#[inline(always)]
pub(super) unsafe fn free(address: usize, purpose: Purpose) {
    let size_index = get_size_index(address);
    let Some(list) = thread::get_cached().cache.0.get(size_index) else {
        // SAFETY: it is outside the regions, so it came from `calloc`.
        return unsafe { free_slow(address, purpose) };
    };
    if list.free_capacity.get() == 0 {
        // SAFETY: the caller's contract.
        return unsafe { free_to_full_list(address, purpose) };
    }
    list.free_capacity.set(list.free_capacity.get() - 1);
    // SAFETY: the caller has given the chunk to this thread.
    unsafe { get_link(address) }.set(list.head.replace(address));
}

#[cold]
#[inline(never)]
unsafe fn free_to_full_list(address: usize, purpose: Purpose) {
    let size_index = get_size_index(address);
    thread::get_current().cache.0[size_index].flush_batch(size_index);
    // SAFETY: the caller passes an unused chunk.
    unsafe { free(address, purpose) }
}

#[inline(never)]
unsafe fn free_slow(address: usize, purpose: Purpose) {
    // SAFETY: the caller passes an unused allocation of `calloc`, made for `purpose`.
    unsafe {
        if *MODE == Mode::Zombies && matches!(purpose, Purpose::Instance | Purpose::Block) {
            zombie::mark_zombie(address);
        } else {
            libc::free(pointer(address));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;
    use crate::native::child::run_in_child;
    use crate::native::free_list::{BATCH_LEN, REGION_SIZE, SIZE_CLASSES, lock_global_list};

    const SIZE_INDEX: usize = 2;
    const SIZE: usize = 48;

    fn count_chunks(head: usize) -> usize {
        // SAFETY: the tests pass this thread's list, or a batch of a locked global list.
        let next = |&chunk: &usize| (chunk != 0).then(|| unsafe { get_link(chunk) }.get());
        iter::successors(Some(head), next).count() - 1
    }

    #[test]
    fn a_thread_caches_up_to_two_batches_after_any_sequence_of_calls() {
        let mut live = Vec::new();
        for (frees, allocations) in [(0, 1500), (1, 0), (700, 10), (0, 5), (600, 900), (3, 1)] {
            let work = move || {
                let list = &thread::get_current().cache.0[SIZE_INDEX];
                // SAFETY: each was allocated below, and leaves the vector as it is freed.
                live.drain(..frees).for_each(|chunk| unsafe { free(chunk, Purpose::Cell) });
                live.extend((0..allocations).map(|_| allocate(SIZE, Purpose::Cell)));
                assert_eq!(count_chunks(list.head.get()) + list.free_capacity.get(), 2 * BATCH_LEN);
                live
            };
            live = std::thread::spawn(work).join().unwrap();
            let batches = &lock_global_list(SIZE_INDEX).batches;
            assert!(batches.iter().all(|&(head, len)| count_chunks(head) == len));
        }
    }

    #[test]
    fn an_exhausted_region_falls_back_to_malloc() {
        run_in_child(&[], || {
            lock_global_list(SIZE_INDEX).used_size = REGION_SIZE - BATCH_LEN * SIZE;
            let next_region = || get_size_index(allocate(SIZE, Purpose::Cell));
            assert!((0..BATCH_LEN).all(|_| next_region() == SIZE_INDEX));
            assert!(next_region() >= SIZE_CLASSES);
        });
    }

    #[test]
    fn without_a_reservation_no_address_is_classified_as_a_chunk() {
        run_in_child(&[], || assert!((12..57).all(|bit| get_size_index(1 << bit) >= SIZE_CLASSES)));
    }
}
