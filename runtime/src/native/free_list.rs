//! The free lists of small chunks.
//!
//! One reservation of address space is split into a region for each size, so an address alone
//! gives its size. Threads exchange batches of chunks through global lists. Chunks are reused, but
//! never returned to the system.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{iter, ptr};

use super::pointer;

pub(super) const GRANULE: usize = 16;
pub(super) const SIZE_CLASSES: usize = 16;
pub(super) const REGION_SIZE: usize = 1 << 32;
pub(super) const BATCH_LEN: usize = 256;
/// Core dumps include the used part of each region, rounded up to this size.
const DUMP_INCREMENT: usize = 1 << 20;

/// The start of the reservation, or an address that no allocation follows. `Relaxed` is enough:
/// a thread with a chunk to free is ordered after the allocation that needed this.
static START: AtomicUsize = AtomicUsize::new(1 << 63);

static GLOBAL_FREE_LISTS: [Mutex<GlobalFreeList>; SIZE_CLASSES] =
    [const { Mutex::new(GlobalFreeList { batches: Vec::new(), used_size: 0 }) }; SIZE_CLASSES];

pub(super) fn reserve_regions() -> bool {
    let (size, access) = (SIZE_CLASSES * REGION_SIZE, libc::PROT_READ | libc::PROT_WRITE);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping, wherever the system likes.
    let start = unsafe { libc::mmap(ptr::null_mut(), size, access, flags, -1, 0) };
    if start != libc::MAP_FAILED {
        START.store(start.expose_provenance(), Relaxed);
        set_dumpable(start.addr(), size, false);
    }
    start != libc::MAP_FAILED
}

/// Includes a part of the reservation in core dumps, or excludes it.
#[cfg(any(target_os = "linux", target_os = "android", target_os = "freebsd"))]
fn set_dumpable(address: usize, size: usize, is_dumpable: bool) {
    #[cfg(target_os = "freebsd")]
    use libc::{MADV_CORE as MADV_DODUMP, MADV_NOCORE as MADV_DONTDUMP};
    #[cfg(not(target_os = "freebsd"))]
    use libc::{MADV_DODUMP, MADV_DONTDUMP};
    let advice = if is_dumpable { MADV_DODUMP } else { MADV_DONTDUMP };
    // SAFETY: this advice changes no memory, and a failure affects only core dumps.
    unsafe { libc::madvise(pointer(address), size, advice) };
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_os = "freebsd")))]
fn set_dumpable(_address: usize, _size: usize, _is_dumpable: bool) {}

/// The chunks of one size that no thread has cached.
pub(super) struct GlobalFreeList {
    /// The head and length of each list.
    pub batches: Vec<(usize, usize)>,
    /// How many bytes of the region have been allocated.
    pub used_size: usize,
}

pub(super) fn lock_global_list(size_index: usize) -> MutexGuard<'static, GlobalFreeList> {
    GLOBAL_FREE_LISTS[size_index].lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn lock_global_free_lists() -> impl Sized {
    std::array::from_fn::<_, SIZE_CLASSES, _>(lock_global_list)
}

/// The first word of a free chunk, which holds the next one or 0.
///
/// # Safety
///
/// The chunk must be free, and belong to the calling thread.
#[inline(always)]
pub(super) unsafe fn get_link<'a>(chunk: usize) -> &'a Cell<usize> {
    // SAFETY: a chunk is aligned, is never unmapped, and belongs to this thread.
    unsafe { &*pointer(chunk) }
}

pub(super) struct FreeList {
    pub head: Cell<usize>,
    /// How many more chunks fit before a flush. It starts at 0, so a first free is a slow path.
    pub free_capacity: Cell<usize>,
}

/// One thread's free chunks.
pub(super) struct Cache(pub [FreeList; SIZE_CLASSES]);

impl Cache {
    pub const fn new() -> Self {
        Self([const { FreeList { head: Cell::new(0), free_capacity: Cell::new(0) } }; SIZE_CLASSES])
    }

    /// Moves every chunk to the global free lists.
    pub fn flush(&self) {
        for (size_index, list) in self.0.iter().enumerate() {
            let len = 2 * BATCH_LEN - list.free_capacity.take();
            if list.head.get() != 0 {
                lock_global_list(size_index).batches.push((list.head.take(), len));
            }
        }
    }
}

impl FreeList {
    /// Fills an empty list, unless its region is exhausted. The regions must be reserved.
    pub fn refill(&self, size_index: usize) -> Option<()> {
        let mut global = lock_global_list(size_index);
        let (head, len) = global.batches.pop().or_else(|| global.allocate_batch(size_index))?;
        self.head.set(head);
        self.free_capacity.set(2 * BATCH_LEN - len);
        Some(())
    }

    /// Keeps the newer half of a full list.
    pub fn flush_batch(&self, size_index: usize) {
        if self.head.get() == 0 {
            return self.free_capacity.set(2 * BATCH_LEN);
        }
        // SAFETY: the chunks of this thread's list, which is longer than a batch.
        let mut links =
            iter::successors(Some(&self.head), |at| Some(unsafe { get_link(at.get()) }));
        let older = links.nth(BATCH_LEN).map_or(0, Cell::take);
        lock_global_list(size_index).batches.push((older, BATCH_LEN));
        self.free_capacity.set(BATCH_LEN);
    }
}

impl GlobalFreeList {
    fn allocate_batch(&mut self, size_index: usize) -> Option<(usize, usize)> {
        let size = (size_index + 1) * GRANULE;
        let region = START.load(Relaxed) + size_index * REGION_SIZE;
        let first = region + self.used_size;
        let dumped_size = self.used_size.next_multiple_of(DUMP_INCREMENT);
        self.used_size = Some(self.used_size + BATCH_LEN * size).filter(|&it| it <= REGION_SIZE)?;
        if self.used_size > dumped_size {
            set_dumpable(region + dumped_size, DUMP_INCREMENT, true);
        }
        for chunk in (first..).step_by(size).take(BATCH_LEN - 1) {
            // SAFETY: a part of the region that was never allocated. The last link stays 0.
            unsafe { get_link(chunk) }.set(chunk + size);
        }
        Some((first, BATCH_LEN))
    }
}

/// The size index of a chunk, or at least `SIZE_CLASSES` for any other address.
#[inline(always)]
pub(super) fn get_size_index(address: usize) -> usize {
    address.wrapping_sub(START.load(Relaxed)) / REGION_SIZE
}
