//! Reads the virtual clock, and sleeps on it. A Mach tick is one nanosecond.

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::{Run, clock};

use super::errors::{EINVAL, fail_with};
use crate::time::UNIX_EPOCH;

const SECOND: u64 = 1_000_000_000;

pub fn define(library: &mut Library) {
    for name in ["mach_absolute_time", "mach_approximate_time", "mach_continuous_time"] {
        library.function(name, |context: &Context| clock::read_time(context.host));
    }
    for name in ["sched_yield", "pthread_yield_np"] {
        library
            .function(name, |context: &Context| clock::yield_processor(context.host).map(|()| 0));
    }
    library
        .function("mach_timebase_info", |context: &Context, info: Pointer| {
            context.store(info, 1 << 32 | 1).map(|()| 0)
        })
        .function("mach_wait_until", |context: &Context, deadline: u64| {
            clock::sleep_until(context.host, deadline).map(|()| 0)
        })
        .function("sleep", |context: &Context, seconds: u32| {
            sleep(context, u64::from(seconds) * SECOND)
        })
        .function("usleep", |context: &Context, microseconds: u32| {
            sleep(context, u64::from(microseconds) * 1_000)
        })
        .function("nanosleep", |context: &Context, duration: Pointer| {
            match read_timespec(context, duration)? {
                (duration @ 0.., true) => sleep(context, duration.try_into().unwrap_or(u64::MAX)),
                _ => fail_with(context, EINVAL),
            }
        })
        .function("time", |context: &Context, result: Pointer| {
            let seconds = read_clock(context, 0)? / SECOND;
            if result.is_null() {
                Ok(seconds)
            } else {
                context.store(result, seconds).map(|()| seconds)
            }
        })
        .function("gettimeofday", |context: &Context, result: Pointer, zone: Pointer| {
            let time = read_clock(context, 0)?;
            if !result.is_null() {
                context.store(result, time / SECOND)?;
                context.store_integer(result.offset(8), 4, time % SECOND / 1_000)?;
            }
            if zone.is_null() { Ok(0) } else { context.store(zone, 0).map(|()| 0) }
        })
        .function("clock_gettime_nsec_np", read_clock)
        .function("clock_gettime", |context: &Context, clock_id: u32, result: Pointer| {
            let time = read_clock(context, clock_id)?;
            context.store(result, time / SECOND)?;
            context.store(result.offset(8), time % SECOND).map(|()| 0)
        });
}

fn read_clock(context: &Context, clock_id: u32) -> Run<u64> {
    let epoch = match clock_id {
        0 => UNIX_EPOCH,
        4..=6 | 8 | 9 => 0,
        _ => return Err(context.report_unsupported(format!("the clock with id {clock_id}"))),
    };
    Ok(clock::read_time(context.host)?.saturating_add(epoch))
}

fn sleep(context: &Context, duration: u64) -> Run<i32> {
    let deadline = clock::get_time(context.host)?.saturating_add(duration);
    clock::sleep_until(context.host, deadline).map(|()| 0)
}

/// The nanoseconds in a `struct timespec`, and whether its `tv_nsec` is in range.
pub fn read_timespec(context: &Context, address: Pointer) -> Run<(i128, bool)> {
    let (seconds, fraction) = (context.load(address)?, context.load(address.offset(8))?);
    let total = i128::from(seconds as i64) * i128::from(SECOND) + i128::from(fraction as i64);
    Ok((total, fraction < SECOND))
}
