//! The memory that the library allocates, at addresses that are the same in every process.
//!
//! One reservation holds what libraries allocate as they load, then an execution's allocations, and
//! then space for their own mappings. A word before each allocation gives its size.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{io, ptr, slice};

use archeck_base::Heap as Policy;
use archeck_reference::ThreadId;
use rustc_hash::{FxHashMap, FxHashSet};

const PREFERRED_START: usize = 0x2000_0000_0000;
const LOAD_REGION_SIZE: usize = 256 << 20;
const EXECUTION_REGION_SIZE: usize = 2 << 30;
const SIZE: usize = LOAD_REGION_SIZE + EXECUTION_REGION_SIZE;
const ACCESS: i32 = libc::PROT_READ | libc::PROT_WRITE;
const MAPPING_ALIGNMENT: usize = 2 << 20;
/// The minimum alignment, and the minimum gap between two allocations.
pub(crate) const ALIGNMENT: usize = 16;
/// The fill bytes of new and of freed memory. Neither forms a valid pointer.
const NEW_FILL: u8 = 0xaa;
const FREED_FILL: u8 = 0xdd;
/// How many bytes of an allocation are filled.
const MAX_FILL_SIZE: usize = 1 << 20;
/// The bytes after each allocation. An ordinary build shows an overflow only by changing them.
const CANARY: [u8; 8] = [0xcc; 8];
pub(crate) const OVERFLOW_MESSAGE: &str = "wrote past the end of an allocation";

static START: LazyLock<usize> = LazyLock::new(|| {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new mapping. The address is only a hint, so nothing is replaced.
    let start = unsafe { libc::mmap(PREFERRED_START as *mut _, SIZE, ACCESS, flags, -1, 0) };
    if start == libc::MAP_FAILED {
        return 0;
    }
    // SAFETY: advice on that mapping. A huge page would be copied whole after each fork.
    unsafe { libc::madvise(start, SIZE, libc::MADV_NOHUGEPAGE) };
    start as usize
});

/// Makes the reservation, without which nothing else here may be used.
pub(crate) fn reserve_address_space() -> io::Result<()> {
    if *START == 0 { Err(io::ErrorKind::OutOfMemory.into()) } else { Ok(()) }
}

/// What libraries allocated as they loaded, which is never reused.
pub(crate) fn load_region() -> Range<usize> {
    *START..*START + LOAD_REGION_SIZE
}

pub(crate) fn execution_region() -> Range<usize> {
    load_region().end..load_region().end + EXECUTION_REGION_SIZE
}

/// Allocates zeroed memory from the start of `free_range`.
fn bump_allocate(free_range: &mut Range<usize>, size: usize, alignment: usize) -> Option<usize> {
    let address =
        (free_range.start + ALIGNMENT).checked_next_multiple_of(alignment.max(ALIGNMENT))?;
    free_range.start =
        address.checked_add(size).filter(|&end| end < free_range.end - CANARY.len())?;
    // SAFETY: both are in the gaps around the allocation, inside the reservation.
    unsafe {
        *(address as *mut usize).sub(1) = size;
        *(free_range.start as *mut [u8; 8]) = CANARY;
    }
    Some(address)
}

/// How much of [`load_region`] is allocated. It guards no data, as none is reused.
static LOADED_SIZE: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn loaded_range() -> Range<usize> {
    *START..*START + LOADED_SIZE.load(Relaxed)
}

/// Allocates for a library that is being loaded.
pub(crate) fn allocate_at_load(size: usize, alignment: usize) -> Option<usize> {
    let max_size = size.checked_add(alignment)?.checked_add(2 * ALIGNMENT)?;
    let fits = |used: usize| used.checked_add(max_size).filter(|&end| end < LOAD_REGION_SIZE);
    let start = load_region().start + LOADED_SIZE.fetch_update(Relaxed, Relaxed, fits).ok()?;
    bump_allocate(&mut (start..start + max_size + ALIGNMENT), size, alignment)
}

/// # Safety
///
/// `address` is the start of an allocation of this module's.
pub(crate) unsafe fn size_of_allocation(address: usize) -> usize {
    // SAFETY: `bump_allocate` wrote the word.
    unsafe { *(address as *const usize).sub(1) }
}

/// The address space that libraries' own mappings use. It guards no data.
static MAPPED_SIZE: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn mapped_size() -> usize {
    MAPPED_SIZE.load(Relaxed)
}

/// Chooses the address for a mapping of the library's own.
pub(crate) fn choose_mapping_address(size: usize) -> usize {
    let rounded_size = size.div_ceil(MAPPING_ALIGNMENT).wrapping_mul(MAPPING_ALIGNMENT);
    execution_region().end.wrapping_add(MAPPED_SIZE.fetch_add(rounded_size, Relaxed))
}

/// Whether the library allocated this as it loaded, or mapped it for itself.
pub(crate) fn is_loaded_or_mapped(address: usize) -> bool {
    load_region().contains(&address) || address.wrapping_sub(execution_region().end) < mapped_size()
}

pub(crate) struct Allocation {
    pub size: usize,
    pub is_live: bool,
    /// Whether it stands for the program's stack or static data.
    pub is_static: bool,
    /// The address of the object in it, or 0.
    pub object: usize,
    /// The one thread that has accessed it, until a second does.
    pub owner: Option<ThreadId>,
}

impl Allocation {
    fn new(thread: ThreadId, size: usize) -> Self {
        Self { size, is_live: true, is_static: false, object: 0, owner: Some(thread) }
    }

    /// Whether the canary of this allocation, which is at `start`, has been overwritten.
    pub fn has_overflowed(&self, start: usize) -> bool {
        // SAFETY: `bump_allocate` wrote the canary, and the reservation is never unmapped.
        unsafe { *((start + self.size) as *const [u8; 8]) != CANARY }
    }
}

/// The allocations of one execution.
pub(crate) struct Heap {
    policy: Policy,
    free_range: Range<usize>,
    allocations: BTreeMap<usize, Allocation>,
    /// The free list for each size, newest last.
    free_lists: FxHashMap<usize, Vec<usize>>,
    /// The words that the library has written in this execution, wherever they are.
    pub written: FxHashSet<usize>,
}

impl Heap {
    pub fn new(policy: Policy) -> Self {
        let (allocations, free_lists, written) = Default::default();
        Self { policy, free_range: execution_region(), allocations, free_lists, written }
    }

    pub fn allocate(&mut self, thread: ThreadId, size: usize, alignment: usize) -> Option<usize> {
        let list = self.free_lists.get_mut(&size).filter(|_| alignment <= ALIGNMENT);
        let reused = list.and_then(Vec::pop);
        let address = reused.or_else(|| bump_allocate(&mut self.free_range, size, alignment))?;
        fill_memory(address, size, NEW_FILL);
        self.allocations.insert(address, Allocation::new(thread, size));
        Some(address)
    }

    /// Allocates zeroed memory for an object on the program's stack or in its data.
    pub fn allocate_static(&mut self, thread: ThreadId, size: usize) -> Option<usize> {
        let object = bump_allocate(&mut self.free_range, size, ALIGNMENT)?;
        let allocation = Allocation { is_static: true, object, ..Allocation::new(thread, size) };
        self.allocations.insert(object, allocation);
        Some(object)
    }

    /// Starts to check the allocation at `address`, if the library made one there as it loaded.
    pub fn track_load_allocation(&mut self, address: usize) {
        let is_loaded = (*START + ALIGNMENT..loaded_range().end).contains(&address);
        if is_loaded && address.is_multiple_of(ALIGNMENT) {
            // SAFETY: the word before `address` is in the reservation.
            let size = unsafe { size_of_allocation(address) };
            if size < loaded_range().end - address {
                let allocation = Allocation { owner: None, ..Allocation::new(0, size) };
                self.allocations.entry(address).or_insert(allocation);
            }
        }
    }

    /// Whether the library may use `address` only as part of a live allocation.
    pub fn is_checked(&mut self, address: usize) -> bool {
        execution_region().contains(&address) || self.find_allocation(address).is_some()
    }

    /// Frees the live allocation that starts at `address`.
    pub fn free(&mut self, address: usize) {
        let Some(allocation) = self.allocations.get_mut(&address) else { return };
        allocation.is_live = false;
        fill_memory(address, allocation.size, FREED_FILL);
        if self.policy == Policy::Reuse && !allocation.is_static && address >= load_region().end {
            self.free_lists.entry(allocation.size).or_default().push(address);
        }
    }

    /// The last allocation that starts at or before `address`, with its start.
    pub fn find_allocation(&mut self, address: usize) -> Option<(usize, &mut Allocation)> {
        let (&start, allocation) = self.allocations.range_mut(..=address).next_back()?;
        let is_found =
            execution_region().contains(&address) || address - start < allocation.size.max(1);
        is_found.then_some((start, allocation))
    }

    /// Records that an object was created at `address`, if that is in this heap.
    pub fn record_object(&mut self, address: usize) {
        if let Some((_, allocation)) = self.find_allocation(address) {
            allocation.object = address;
        }
    }

    /// Whether the library has written past the end of any allocation.
    pub fn has_overflow(&self) -> bool {
        self.allocations.iter().any(|(&start, it)| it.has_overflowed(start))
    }

    /// A freed allocation that has been written since it was freed.
    pub fn find_write_after_free(&self) -> Option<&Allocation> {
        self.allocations.iter().filter(|(_, it)| !it.is_live).find_map(|(&start, it)| {
            // SAFETY: the reservation is never unmapped, and the library is not running.
            let bytes =
                unsafe { slice::from_raw_parts(start as *const u8, it.size.min(MAX_FILL_SIZE)) };
            bytes.iter().any(|&byte| byte != FREED_FILL).then_some(it)
        })
    }
}

impl Drop for Heap {
    /// Leaves the memory as the next execution would find it in a new process.
    fn drop(&mut self) {
        let start = execution_region().start;
        // SAFETY: the ranges are this heap's, and its execution has ended.
        unsafe {
            libc::mprotect(*START as *mut _, SIZE, ACCESS);
            ptr::write_bytes(start as *mut u8, 0, self.free_range.start + CANARY.len() - start);
        }
    }
}

fn fill_memory(address: usize, size: usize, byte: u8) {
    // SAFETY: the callers pass an allocation, which is not in use.
    unsafe { ptr::write_bytes(address as *mut u8, byte, size.min(MAX_FILL_SIZE)) };
}
