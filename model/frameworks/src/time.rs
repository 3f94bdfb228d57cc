//! Converts between the clock's nanoseconds and Foundation's dates and intervals.

use archeck_llvm::{Context, Id};
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::{Run, clock};
use archeck_runtime::Tagged;

/// The date at clock time 0, in seconds since 2001: the start of 2026.
const EPOCH: f64 = 788_918_400.0;

/// The same in nanoseconds since 1970.
pub const UNIX_EPOCH: u64 = (EPOCH as u64 + 978_307_200) * 1_000_000_000;

/// The bits of an untagged date's seconds since 2001.
#[derive(Default, Hash)]
struct Date(u64);

impl Contents for Date {}

/// The seconds since 2001 at `clock_time`.
pub fn convert_to_seconds(clock_time: u64) -> f64 {
    EPOCH + clock_time as f64 / 1e9
}

/// The clock time of `date`, or `None` for the distant future. Nil is now.
pub fn get_deadline(context: &Context, date: Id) -> Run<Option<u64>> {
    if date.is_nil() {
        return clock::get_time(context.host).map(Some);
    }
    read_seconds(context, date).map(convert_to_deadline)
}

/// The same for `seconds` since 2001.
pub fn convert_to_deadline(seconds: f64) -> Option<u64> {
    // A date is less precise than the clock, and rounding keeps the present from being in the future.
    let microseconds = ((seconds - EPOCH) * 1e6).round() as u64;
    microseconds.checked_mul(1_000)
}

/// The clock time after `seconds`, or `None` if the clock cannot reach it. A negative interval is 0.
pub fn get_deadline_after(context: &Context, seconds: f64) -> Run<Option<u64>> {
    Ok(clock::get_time(context.host)?.checked_add((seconds * 1e9).round() as u64))
}

/// A +1 date for `clock_time`.
pub fn create_date(context: &Context, clock_time: u64) -> Run<Id> {
    let date = context.create_library_instance("NSDate")?;
    initialize_date(context, date, convert_to_seconds(clock_time))
}

/// Sets an allocated date to `seconds` since 2001, or replaces it with a tagged one.
pub fn initialize_date(context: &Context, date: Id, seconds: f64) -> Run<Id> {
    let is_plain = context.get_class(date)? == context.get_library_class("NSDate");
    match context.get_tag_codec().date(seconds).filter(|_| is_plain) {
        Some(bits) => context.release(date).map(|()| Id(bits as u64)),
        None => {
            context.write(date, Sharing::Immutable, |it| *it = Date(seconds.to_bits()))?;
            Ok(date)
        }
    }
}

/// The seconds since 2001 of any date, which may be of a subclass.
pub fn read_seconds(context: &Context, date: Id) -> Run<f64> {
    context.send(date, "timeIntervalSinceReferenceDate", ())
}

/// The seconds that [`initialize_date`] stored.
pub fn read_stored_seconds(context: &Context, date: Id) -> Run<f64> {
    match context.get_tag_codec().decode(date.0 as usize) {
        Some(Tagged::Date(seconds)) => Ok(seconds),
        _ => context.read(date, Sharing::Immutable, |it: &Date| it.0).map(f64::from_bits),
    }
}
