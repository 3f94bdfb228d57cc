//! Polls the timeout on calls into the library, from the child's otherwise idle first thread.
//!
//! A running thread is charged its processor time, and a blocked one real time, so a busy machine
//! does not cause a timeout.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;
use std::{fs, thread};

use archeck_engine::{TICK, Timer, Watch};

use crate::stack::{self, MAX_FRAMES};

/// The time after the timeout in which a running thread may reach a hook, and end there.
const GRACE_PERIOD: Duration = Duration::from_millis(50);

/// The state of a thread that timed out and reached no hook.
pub(crate) struct Stall {
    /// Whether it waits in the kernel.
    pub is_blocked: bool,
    /// Its return addresses, innermost first.
    pub frames: Vec<usize>,
}

/// Charges the last [`TICK`] to `thread`, by its kernel ID. If it has stalled, suspends it permanently.
pub(crate) fn check_timeout(timer: &mut Timer, watch: &Watch, thread: c_int) -> Option<Stall> {
    let is_blocked = is_blocked(thread);
    let overtime = timer.charge_tick(watch, if is_blocked { TICK } else { Duration::ZERO })?;
    let has_stalled = is_blocked || overtime > GRACE_PERIOD;
    has_stalled.then(|| Stall { is_blocked, frames: suspend_thread(thread) })
}

/// A thread that has exited counts as blocked.
fn is_blocked(thread: c_int) -> bool {
    let status = fs::read_to_string(format!("/proc/self/task/{thread}/stat"));
    status.map_or(true, |it| it.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with('S')))
}

/// Suspends `thread` in a signal handler, and returns its frames, or none if it masks the signal.
fn suspend_thread(thread: c_int) -> Vec<usize> {
    static FRAMES: [AtomicUsize; MAX_FRAMES] = [const { AtomicUsize::new(0) }; MAX_FRAMES];
    static HAS_FRAMES: AtomicBool = AtomicBool::new(false);

    extern "C" fn capture_and_sleep(_: c_int) {
        FRAMES.iter().zip(stack::capture_frames()).for_each(|(to, it)| to.store(it, Relaxed));
        // Partner: the load of `HAS_FRAMES` below.
        HAS_FRAMES.store(true, Release);
        loop {
            thread::sleep(Duration::MAX);
        }
    }
    // SAFETY: the handler never returns to the code that it interrupts, and the child exits next.
    unsafe {
        libc::signal(libc::SIGALRM, capture_and_sleep as *const c_void as libc::sighandler_t);
        libc::syscall(libc::SYS_tgkill, libc::getpid(), thread, libc::SIGALRM);
    }
    // Partner: the store in `capture_and_sleep`.
    (0..40).take_while(|_| !HAS_FRAMES.load(Acquire)).for_each(|_| thread::sleep(TICK));
    FRAMES.iter().map(|frame| frame.load(Relaxed)).collect()
}
