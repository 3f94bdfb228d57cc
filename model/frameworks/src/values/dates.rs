//! `NSDate`, on the virtual clock.

use std::cmp::Ordering;

use archeck_llvm::{ClassBuilder, Context, Id, Library, Variable};
use archeck_objc::{Run, clock};

use super::methods::{create_object, define_equality, define_immutable_copy};
use crate::text::return_string;
use crate::time::{convert_to_seconds, initialize_date, read_seconds, read_stored_seconds};

/// From the start of 1970 to the start of 2001.
const SECONDS_SINCE_1970: f64 = 978_307_200.0;
const DISTANT_FUTURE: f64 = 63_113_904_000.0;
const DISTANT_PAST: f64 = -63_114_076_800.0;
const PRIMITIVE_INITIALIZER: &str = "initWithTimeIntervalSinceReferenceDate:";

/// Gives the seconds since 2001 of a fixed or the current date.
type Origin = fn(&Context) -> Run<f64>;

fn read_now(context: &Context) -> Run<f64> {
    clock::read_time(context.host).map(convert_to_seconds)
}

pub fn define(library: &mut Library) {
    library
        .variable("kCFAbsoluteTimeIntervalSince1970", Variable::Bits(SECONDS_SINCE_1970.to_bits()))
        .function("CFAbsoluteTimeGetCurrent", read_now)
        .class("__NSTaggedDate", Some("NSDate"));
    let class = &mut library.class("NSDate", Some("NSObject"));
    define_creation(class);
    define_immutable_copy(class);
    define_equality(class, "NSDate", Some("isEqualToDate:"), |context, this, other| {
        Ok(compare_dates(context, this, other)?.is_eq())
    });
    for (selector, order) in [("earlierDate:", Ordering::Greater), ("laterDate:", Ordering::Less)] {
        class.method(selector, move |context: &Context, this: Id, other: Id| {
            Ok(if compare_dates(context, this, other)? == order { other } else { this })
        });
    }
    class
        .class_method("timeIntervalSinceReferenceDate", |context: &Context, _: Id| {
            read_now(context)
        })
        .method("timeIntervalSinceReferenceDate", read_stored_seconds)
        .method("timeIntervalSince1970", |context: &Context, this: Id| {
            Ok(read_seconds(context, this)? + SECONDS_SINCE_1970)
        })
        .method("timeIntervalSinceNow", |context: &Context, this: Id| {
            Ok(read_seconds(context, this)? - read_now(context)?)
        })
        .method("timeIntervalSinceDate:", subtract_dates)
        .method("dateByAddingTimeInterval:", |context: &Context, this: Id, interval: f64| {
            let class = context.get_library_class("NSDate");
            return_date(context, class, read_seconds(context, this)? + interval)
        })
        .method("compare:", |context: &Context, this: Id, other: Id| {
            compare_dates(context, this, other).map(|order| order as i64)
        })
        .method(
            "hash",
            |context: &Context, this: Id| Ok(read_seconds(context, this)? as i64 as u64),
        )
        .method("description", |context: &Context, this: Id| {
            return_string(context, &format_date(read_seconds(context, this)?))
        });
}

fn return_date(context: &Context, class: Id, seconds: f64) -> Run<Id> {
    let is_plain = class == context.get_library_class("NSDate");
    match context.get_tag_codec().date(seconds).filter(|_| is_plain) {
        Some(bits) => Ok(Id(bits as u64)),
        None => {
            let arguments = [seconds.to_bits()][..].into();
            context.autorelease(create_object(context, class, PRIMITIVE_INITIALIZER, arguments)?)
        }
    }
}

fn define_creation(class: &mut ClassBuilder) {
    for (factory, get_seconds) in [
        ("date", read_now as Origin),
        ("now", read_now),
        ("distantFuture", |_| Ok(DISTANT_FUTURE)),
        ("distantPast", |_| Ok(DISTANT_PAST)),
    ] {
        class.class_method(factory, move |context: &Context, class: Id| {
            return_date(context, class, get_seconds(context)?)
        });
    }
    for (factory, initializer, get_origin) in [
        ("dateWithTimeIntervalSinceNow:", "initWithTimeIntervalSinceNow:", read_now as Origin),
        ("dateWithTimeIntervalSinceReferenceDate:", PRIMITIVE_INITIALIZER, |_| Ok(0.0)),
        ("dateWithTimeIntervalSince1970:", "initWithTimeIntervalSince1970:", |_| {
            Ok(-SECONDS_SINCE_1970)
        }),
    ] {
        class
            .class_method(factory, move |context: &Context, class: Id, interval: f64| {
                return_date(context, class, get_origin(context)? + interval)
            })
            .method(initializer, move |context: &Context, this: Id, interval: f64| {
                initialize_date(context, this, get_origin(context)? + interval)
            });
    }
    class
        .method("init", |context: &Context, this: Id| {
            initialize_date(context, this, read_now(context)?)
        })
        .class_method(
            "dateWithTimeInterval:sinceDate:",
            |context: &Context, class: Id, interval: f64, date: Id| {
                return_date(context, class, read_seconds(context, date)? + interval)
            },
        )
        .method(
            "initWithTimeInterval:sinceDate:",
            |context: &Context, this: Id, interval: f64, date: Id| {
                initialize_date(context, this, read_seconds(context, date)? + interval)
            },
        );
}

/// The interval since nil is NaN.
fn subtract_dates(context: &Context, this: Id, other: Id) -> Run<f64> {
    let origin = if other.is_nil() { f64::NAN } else { read_seconds(context, other)? };
    Ok(read_seconds(context, this)? - origin)
}

fn compare_dates(context: &Context, this: Id, other: Id) -> Run<Ordering> {
    Ok(subtract_dates(context, this, other)?.partial_cmp(&0.0).unwrap_or(Ordering::Equal))
}

/// Formats `seconds` since 2001 in UTC, in the proleptic Gregorian calendar.
fn format_date(seconds: f64) -> String {
    const DAYS_PER_CYCLE: i64 = 146_097;
    let seconds = seconds.floor() as i64;
    let (days, time) = (seconds.div_euclid(86_400), seconds.rem_euclid(86_400));
    // A 400-year cycle starts in 2001.
    let (mut year, mut month) = (2001 + 400 * days.div_euclid(DAYS_PER_CYCLE), 1);
    let mut day = days.rem_euclid(DAYS_PER_CYCLE) + 1;
    loop {
        let month_length = match month {
            2 => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if day <= month_length {
            break;
        }
        (year, month, day) = (year + month / 12, month % 12 + 1, day - month_length);
    }
    let (hour, minute, second) = (time / 3600, time / 60 % 60, time % 60);
    format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02} +0000")
}
