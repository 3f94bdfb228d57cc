//! Converts between strings and classes, selectors, protocols and ranges.

use archeck_llvm::{Context, Id, Library, Selector};

use super::methods::return_optional_string;
use crate::headers::iter_headers;
use crate::text::{read_text, return_string};
use crate::types::Range;

pub fn define(library: &mut Library) {
    library
        .function("NSStringFromClass", |context: &Context, class: Id| {
            return_optional_string(context, context.read_class(class, |it, _| it.name.clone()))
        })
        .function("NSClassFromString", |context: &Context, name: Id| {
            let name = read_text(context, name)?;
            match context.find_class(&name) {
                None if is_system_class_name(&name) => {
                    Err(context.report_unsupported(format!("the class `{name}`")))
                }
                None => context.check_omitted_class(&name).map(|()| Id::NIL),
                Some(class) => Ok(class),
            }
        })
        .function("NSStringFromSelector", |context: &Context, selector: Selector| match selector {
            Selector(0) => Ok(Id::NIL),
            _ => return_string(context, &context.get_selector_name(selector)?),
        })
        .function("NSSelectorFromString", |context: &Context, name: Id| match name {
            Id::NIL => Ok(Selector(0)),
            _ => Ok(context.get_selector(&read_text(context, name)?)),
        })
        .function("NSStringFromProtocol", |context: &Context, protocol: Id| {
            return_optional_string(context, context.find_protocol(protocol).map(|it| &it.name))
        })
        .function("NSProtocolFromString", |context: &Context, name: Id| {
            let name = read_text(context, name)?;
            let mut protocols = (0..)
                .map(|index| context.get_protocol_id(index))
                .map_while(|id| context.find_protocol(id).map(|protocol| (id, protocol)));
            Ok(protocols.find(|it| it.1.name == name).map_or(Id::NIL, |it| it.0))
        })
        .function("NSStringFromRange", |context: &Context, range: Range| {
            return_string(context, &format!("{{{}, {}}}", range.location, range.length))
        })
        .function("NSRangeFromString", |context: &Context, string: Id| {
            let text = read_text(context, string)?;
            let runs = text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty());
            let mut numbers = runs.map(|digits| digits.parse().unwrap_or(u64::MAX));
            Ok(Range { location: numbers.next().unwrap_or(0), length: numbers.next().unwrap_or(0) })
        })
        .function("NSUnionRange", |_: &Context, first: Range, second: Range| {
            let location = first.location.min(second.location);
            let length = get_end(first).max(get_end(second)).wrapping_sub(location);
            Ok(Range { location, length })
        })
        .function("NSIntersectionRange", |_: &Context, first: Range, second: Range| {
            let location = first.location.max(second.location);
            let length = get_end(first).min(get_end(second)).saturating_sub(location);
            Ok(if length == 0 { Range::default() } else { Range { location, length } })
        });
}

fn get_end(range: Range) -> u64 {
    range.location.wrapping_add(range.length)
}

/// Whether Foundation has a class `name`, so that nil would be the wrong answer.
fn is_system_class_name(name: &str) -> bool {
    let heading = format!("@interface {name} ");
    name.starts_with("NS") && iter_headers().any(|(_, text)| text.contains(&heading))
}
