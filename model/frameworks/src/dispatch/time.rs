//! `dispatch_time_t`, which is the clock's own time even for a wall-clock deadline.

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::{Run, clock};

use crate::threads::read_timespec;
use crate::time::UNIX_EPOCH;

pub const FOREVER: u64 = u64::MAX;
const NOW: u64 = 0;
const WALLTIME_NOW: u64 = !1;

pub fn define(library: &mut Library) {
    library
        .function("dispatch_time", |context: &Context, time: u64, delta: i64| {
            Ok(get_deadline(context, time)?.map_or(FOREVER, |it| encode(it.into(), delta)))
        })
        .function("dispatch_walltime", |context: &Context, time: Pointer, delta: i64| {
            let time = match time {
                Pointer::NULL => clock::read_time(context.host)?.into(),
                _ => read_timespec(context, time)?.0 - i128::from(UNIX_EPOCH),
            };
            Ok(encode(time, delta))
        });
}

/// A time in the past must not read as `NOW`, and one out of range is never reached.
fn encode(time: i128, delta: i64) -> u64 {
    i64::try_from((time + i128::from(delta)).max(1)).map_or(FOREVER, |it| it as u64)
}

/// The clock time of a `dispatch_time_t`, or `None` for `DISPATCH_TIME_FOREVER`.
pub fn get_deadline(context: &Context, time: u64) -> Run<Option<u64>> {
    match time {
        FOREVER => Ok(None),
        NOW | WALLTIME_NOW => clock::get_time(context.host).map(Some),
        _ => Ok(Some(time)),
    }
}
