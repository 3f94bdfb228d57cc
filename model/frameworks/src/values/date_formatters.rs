//! `NSDateFormatter` with a `dateFormat`, the US English locales, and time zones with fixed offsets.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::frames::count_instructions;
use archeck_objc::memory::reserve_contents;

use super::date_patterns::{format_date, parse_date};
use super::methods::{define_equality, define_factory, define_immutable_copy, require_text};
use crate::text::{read_text, return_string};
use crate::time::read_seconds;

/// The identifiers of the supported locales. The first is the device's.
const LOCALES: [&str; 2] = ["en_US", "en_US_POSIX"];
const MAX_ZONE_OFFSET: u64 = 18 * 3600;

/// An index into [`LOCALES`].
#[derive(Clone, Copy, Default, Hash)]
struct Locale(usize);

/// In seconds ahead of GMT, which is the device's zone.
#[derive(Clone, Copy, Default, Hash)]
struct ZoneOffset(i64);

#[derive(Clone, Default, Hash)]
struct Formatter {
    pattern: String,
    locale: Locale,
    zone_offset: ZoneOffset,
}

impl Contents for Locale {}
impl Contents for ZoneOffset {}
impl Contents for Formatter {}

pub fn define(library: &mut Library) {
    define_locales(library);
    define_time_zones(library);
    library.class("NSFormatter", Some("NSObject"));
    library
        .class("NSDateFormatter", Some("NSFormatter"))
        .method("dateFormat", |context: &Context, this: Id| {
            return_string(context, &read_formatter(context, this)?.pattern)
        })
        .method("setDateFormat:", |context: &Context, this: Id, pattern: Id| {
            let pattern = read_text(context, pattern)?;
            reserve_contents(context.host, pattern.len() as u64)?;
            context.write(this, Sharing::Synchronized, |it: &mut Formatter| it.pattern = pattern)
        })
        .method("locale", |context: &Context, this: Id| {
            return_instance(context, "NSLocale", read_formatter(context, this)?.locale)
        })
        .method("setLocale:", |context: &Context, this: Id, locale: Id| {
            let locale = read_instance(context, locale)?;
            context.write(this, Sharing::Synchronized, |it: &mut Formatter| it.locale = locale)
        })
        .method("timeZone", |context: &Context, this: Id| {
            return_instance(context, "NSTimeZone", read_formatter(context, this)?.zone_offset)
        })
        .method("setTimeZone:", |context: &Context, this: Id, zone: Id| {
            let offset = ZoneOffset(context.send(zone, "secondsFromGMT", ())?);
            context.write(this, Sharing::Synchronized, |it: &mut Formatter| it.zone_offset = offset)
        })
        .method("stringFromDate:", |context: &Context, this: Id, date: Id| {
            if date.is_nil() {
                return Ok(Id::NIL);
            }
            let Formatter { pattern, zone_offset, .. } = read_formatter(context, this)?;
            let text = format_date(&pattern, read_seconds(context, date)?, zone_offset.0);
            return_string(context, &text.map_err(|name| context.report_unsupported(name))?)
        })
        .method("dateFromString:", |context: &Context, this: Id, string: Id| {
            if string.is_nil() {
                return Ok(Id::NIL);
            }
            let Formatter { pattern, zone_offset, .. } = read_formatter(context, this)?;
            let seconds = parse_date(&pattern, &read_text(context, string)?, zone_offset.0);
            seconds.map_err(|name| context.report_unsupported(name))?.map_or(Ok(Id::NIL), |it| {
                let class = context.get_library_class("NSDate");
                context.send(class, "dateWithTimeIntervalSinceReferenceDate:", it)
            })
        });
}

fn define_locales(library: &mut Library) {
    let class = &mut library.category("NSLocale");
    define_factory::<Id>(class, "localeWithLocaleIdentifier:", "initWithLocaleIdentifier:");
    define_immutable_copy(class);
    define_equality(class, "NSLocale", None, |context, this, other| {
        Ok(read_instance::<Locale>(context, this)?.0 == read_instance::<Locale>(context, other)?.0)
    });
    for selector in ["currentLocale", "autoupdatingCurrentLocale"] {
        class.class_method(selector, |context: &Context, _: Id| {
            return_instance(context, "NSLocale", Locale::default())
        });
    }
    class
        .method("initWithLocaleIdentifier:", |context: &Context, this: Id, identifier: Id| {
            let identifier = require_text(context, identifier)?;
            let index = LOCALES.iter().position(|&it| it == identifier).ok_or_else(|| {
                context.report_unsupported(format!("the locale `{}`", identifier.escape_debug()))
            })?;
            context.write(this, Sharing::Immutable, |it| *it = Locale(index)).map(|()| this)
        })
        .method("hash", |context: &Context, this: Id| {
            Ok(read_instance::<Locale>(context, this)?.0 as u64)
        })
        .method("localeIdentifier", |context: &Context, this: Id| {
            return_string(context, LOCALES[read_instance::<Locale>(context, this)?.0])
        });
}

fn define_time_zones(library: &mut Library) {
    let get_offset =
        |context: &Context, this: Id| Ok(read_instance::<ZoneOffset>(context, this)?.0);
    let class = &mut library.class("NSTimeZone", Some("NSObject"));
    define_immutable_copy(class);
    define_equality(class, "NSTimeZone", None, |context, this, other| {
        let offset = read_instance::<ZoneOffset>(context, this)?.0;
        Ok(offset == context.send::<i64>(other, "secondsFromGMT", ())?)
    });
    for selector in ["systemTimeZone", "localTimeZone", "defaultTimeZone"] {
        class.class_method(selector, |context: &Context, _: Id| {
            return_instance(context, "NSTimeZone", ZoneOffset(0))
        });
    }
    for selector in ["timeZoneWithName:", "timeZoneWithAbbreviation:"] {
        class.class_method(selector, |context: &Context, _: Id, name: Id| {
            match &*require_text(context, name)? {
                "GMT" | "UTC" => return_instance(context, "NSTimeZone", ZoneOffset(0)),
                name => {
                    Err(context
                        .report_unsupported(format!("the time zone `{}`", name.escape_debug())))
                }
            }
        });
    }
    class
        .class_method("timeZoneForSecondsFromGMT:", |context: &Context, _: Id, offset: i64| {
            if offset.unsigned_abs() > MAX_ZONE_OFFSET || offset % 60 != 0 {
                return Err(
                    context.report_unsupported(format!("a zone offset of {offset} seconds"))
                );
            }
            return_instance(context, "NSTimeZone", ZoneOffset(offset))
        })
        .method("secondsFromGMT", get_offset)
        .method("hash", get_offset);
}

fn read_formatter(context: &Context, this: Id) -> Run<Formatter> {
    let formatter = context.read(this, Sharing::Synchronized, Formatter::clone)?;
    count_instructions(context.host, formatter.pattern.len() as u64).map(|()| formatter)
}

/// The contents of an immutable object. Those of nil are the default.
fn read_instance<C: Contents + Copy + Default + std::hash::Hash>(
    context: &Context,
    this: Id,
) -> Run<C> {
    if this.is_nil() {
        Ok(C::default())
    } else {
        context.read(this, Sharing::Immutable, |it: &C| *it)
    }
}

/// An autoreleased immutable instance of `class`.
fn return_instance<C: Contents + Default>(context: &Context, class: &str, contents: C) -> Run<Id> {
    let instance = context.create_library_instance(class)?;
    context.write(instance, Sharing::Immutable, |it| *it = contents)?;
    context.autorelease(instance)
}
