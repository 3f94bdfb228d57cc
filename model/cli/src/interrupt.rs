//! Turns Ctrl-C, and the signal that `timeout` sends, into a request to stop and print a summary.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// `timeout` signals twice, so a second signal ends the process only after this long.
const DEBOUNCE: Duration = Duration::from_millis(500);
/// How long the work has to stop, which covers minimizing a failure.
const GRACE_PERIOD: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Returns a flag that the first signal sets. If installing fails, a signal ends the process.
pub fn install_handler() -> Arc<AtomicBool> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = stop.clone();
    let (ready, wait) = std::sync::mpsc::channel::<()>();
    _ = thread::Builder::new().stack_size(128 << 10).spawn(move || {
        let mut signals = Signals::new([SIGINT, SIGTERM]).ok()?;
        drop(ready);
        let signal = signals.forever().next()?;
        // The flag guards no data, so it needs no partner.
        flag.store(true, Ordering::Relaxed);
        let start = Instant::now();
        while start.elapsed() < GRACE_PERIOD
            && (signals.pending().count() == 0 || start.elapsed() < DEBOUNCE)
        {
            thread::sleep(POLL_INTERVAL);
        }
        emulate_default_handler(signal).ok()
    });
    _ = wait.recv();
    stop
}

pub fn is_requested(stop: &AtomicBool) -> bool {
    stop.load(Ordering::Relaxed)
}
