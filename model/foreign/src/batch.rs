//! Runs many executions in one child, as long as they pass.
//!
//! A fork costs many times what an execution does. So this child restores the library's memory
//! after each execution, and starts new threads for each. It reports only passes: on any other
//! result it exits, and the parent runs that trial again with a fork for each execution.

use std::cell::OnceCell;
use std::ops::Range;
use std::slice;

use crate::journal::Entry;
use crate::library::Library;
use crate::process::{Channel, Exit};
use crate::{child, heap, hooks};

/// Memory is compared a page at a time, so that what did not change is not written.
const PAGE_SIZE: usize = 4096;

thread_local! {
    static SNAPSHOT: OnceCell<Snapshot> = const { OnceCell::new() };
}

/// All that a library can change, as it was before any program ran.
struct Snapshot {
    memory: Vec<(usize, Vec<u8>)>,
    key_count: usize,
}

/// The results of as many `trials`, from the first, as pass.
pub(crate) fn run_trials(
    library: &Library,
    trials: &[u64],
    passes: &dyn Fn(u64) -> Option<u64>,
) -> Vec<u64> {
    // What a library maps for itself can be very large, so it is not copied.
    if library.maps_memory {
        return Vec::new();
    }
    let channel = Channel::for_current_thread();
    channel.run_forked(|| {
        let ranges = library.writable_segments.iter().cloned().chain([heap::loaded_range()]);
        let ranges = ranges.map(|it| it.start / PAGE_SIZE * PAGE_SIZE..it.end);
        // SAFETY: these pages are never unmapped, and the library is not running.
        let memory = ranges.map(|it| (it.start, unsafe { borrow_bytes(it) }.to_vec())).collect();
        SNAPSHOT.with(|it| _ = it.set(Snapshot { memory, key_count: hooks::key_count() }));
        for result in trials.iter().map_while(|&trial| passes(trial)) {
            channel.journal.push(Entry::Returned(result as usize));
        }
    });
    let entries = std::iter::successors(channel.journal.read(0), |it| channel.journal.read(it.1));
    let result = |(entry, _)| if let Entry::Returned(it) = entry { Some(it as u64) } else { None };
    entries.map_while(result).take(trials.len()).collect()
}

/// Whether this is the first thread of such a child.
pub(crate) fn is_running() -> bool {
    SNAPSHOT.with(|snapshot| snapshot.get().is_some())
}

/// Undoes the execution that has just ended.
pub(crate) fn restore_snapshot() {
    if child::replace_current(None).is_some_and(|child| child.has_mapped.get()) {
        Exit::Done.exit_process();
    }
    SNAPSHOT.with(|snapshot| {
        let Some(Snapshot { memory, key_count }) = snapshot.get() else { return };
        hooks::delete_keys_from(*key_count);
        for (start, saved) in memory {
            // SAFETY: as in `run_trials`. A page that has changed is writable.
            let pages = unsafe { borrow_bytes(*start..start + saved.len()) }.chunks_mut(PAGE_SIZE);
            let changed = pages.zip(saved.chunks(PAGE_SIZE)).filter(|(page, saved)| page != saved);
            changed.for_each(|(page, saved)| page.copy_from_slice(saved));
        }
    });
}

/// # Safety
///
/// The range is mapped, and nothing else uses it meanwhile.
unsafe fn borrow_bytes<'a>(range: Range<usize>) -> &'a mut [u8] {
    // SAFETY: the caller's contract.
    unsafe { slice::from_raw_parts_mut(range.start as *mut u8, range.len()) }
}
