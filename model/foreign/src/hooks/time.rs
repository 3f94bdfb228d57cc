//! Clocks, sleeps and yields. Every clock reads [`Child::clock`](child::Child::clock), so that a
//! deadline means the same in each run of a schedule.

use std::ffi::{c_int, c_uint};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use libc::{time_t, timespec, timeval};

use crate::child;

pub(super) fn find_hook(name: &str) -> Option<*const ()> {
    bind! { name;
        "clock_gettime" => write_clock,
        "timespec_get" => write_timespec,
        "gettimeofday" => write_timeval,
        "time" => read_seconds,
        "_ZNSt6chrono3_V212steady_clock3nowEv" => hook!(|_| read_clock().as_nanos()),
        "_ZNSt6chrono3_V212system_clock3nowEv" => hook!(|_| read_clock().as_nanos()),
        "sched_yield" | "pthread_yield" | "thrd_yield" => yield_thread,
        "sleep" => hook!(|count| sleep_for(count as c_uint, Duration::from_secs(1))),
        "usleep" => hook!(|count| sleep_for(count as c_uint, Duration::from_micros(1))),
        "nanosleep" | "thrd_sleep" => hook!(|time| sleep_timespec(0, time)),
        "clock_nanosleep" => hook!(|_, flags, time| sleep_timespec(flags as c_int, time)),
    }
}

/// Returns `None` if `address` is null.
pub(super) fn read_timespec(address: usize) -> Option<Duration> {
    // SAFETY: the library passes null or a `timespec`.
    let time = unsafe { (address as *const timespec).as_ref() }?;
    Some(Duration::new(time.tv_sec.max(0) as u64, time.tv_nsec.clamp(0, 999_999_999) as u32))
}

/// Each reading advances the clock, so that a loop that only reads it ends.
fn read_clock() -> Duration {
    /// The time while libraries load. It guards no data.
    static LOAD_MICROSECONDS: AtomicU64 = AtomicU64::new(0);
    match child::get_current() {
        Some(child) => child.advance_clock(Duration::from_micros(1)),
        None => Duration::from_micros(LOAD_MICROSECONDS.fetch_add(1, Relaxed)),
    }
}

extern "C" fn write_timespec(result: &mut timespec, status: c_int) -> c_int {
    let now = read_clock();
    *result = timespec { tv_sec: now.as_secs() as _, tv_nsec: now.subsec_nanos().into() };
    status
}

extern "C" fn write_clock(_: libc::clockid_t, result: &mut timespec) -> c_int {
    write_timespec(result, 0)
}

extern "C" fn write_timeval(result: Option<&mut timeval>) -> c_int {
    let now = read_clock();
    if let Some(result) = result {
        *result = timeval { tv_sec: now.as_secs() as _, tv_usec: now.subsec_micros().into() };
    }
    0
}

extern "C" fn read_seconds(result: Option<&mut time_t>) -> time_t {
    let seconds = read_clock().as_secs() as time_t;
    result.into_iter().for_each(|result| *result = seconds);
    seconds
}

pub(super) extern "C" fn yield_thread() -> c_int {
    sleep_for(0, Duration::ZERO)
}

fn sleep_for(count: c_uint, unit: Duration) -> c_int {
    if let Some(child) = child::get_started() {
        child.spin_once();
        child.advance_clock(unit * count);
    }
    0
}

fn sleep_timespec(flags: c_int, time: usize) -> c_int {
    let origin = if flags & libc::TIMER_ABSTIME == 0 { Duration::ZERO } else { read_clock() };
    sleep_for(1, read_timespec(time).unwrap_or_default().saturating_sub(origin))
}
