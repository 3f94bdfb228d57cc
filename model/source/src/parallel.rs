//! Runs independent jobs on several threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Returns the results in the order of `items`. No item is begun after a result that `is_final`.
/// A `thread_count` of 0 means one for each core.
pub fn map_in_parallel<T: Sync, R: Send + Sync>(
    items: &[T],
    thread_count: usize,
    map: impl Fn(&T) -> R + Sync,
    is_final: impl Fn(&R) -> bool + Sync,
) -> Vec<R> {
    let thread_count = match thread_count {
        0 => thread::available_parallelism().map_or(1, usize::from),
        count => count,
    };
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next_index = AtomicUsize::new(0);
    let run_worker = || {
        loop {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            if is_final(results[index].get_or_init(|| map(item))) {
                next_index.store(items.len(), Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread_count.min(items.len()) {
            scope.spawn(run_worker);
        }
        run_worker();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
