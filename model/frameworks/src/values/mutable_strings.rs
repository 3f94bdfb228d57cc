//! `NSMutableString`.

use archeck_llvm::{Context, Id, Library, Variadic};
use archeck_objc::Run;
use archeck_objc::contents::Sharing;
use archeck_objc::memory::reserve_contents;

use super::methods::{check_range, convert_to_range, define_factory, require_units};
use super::searching::replace_matches;
use super::strings::expand_format;
use crate::text::{Characters, has_library_storage, return_units};
use crate::types::Range;

const PRIMITIVE: &str = "replaceCharactersInRange:withString:";

/// The characters that a mutation replaces.
#[derive(Clone, Copy)]
enum Target {
    Range(Range),
    End,
    All,
}

impl Target {
    fn get_range(self, length: usize) -> Range {
        match self {
            Self::Range(range) => range,
            Self::End => convert_to_range(length..length),
            Self::All => convert_to_range(0..length),
        }
    }
}

pub fn define(library: &mut Library) {
    let class = &mut library.class("NSMutableString", Some("NSString"));
    define_factory::<u64>(class, "stringWithCapacity:", "initWithCapacity:");
    class
        .method("initWithCapacity:", |_: &Context, this: Id, _: u64| Ok(this))
        .method(PRIMITIVE, |context: &Context, this: Id, range: Range, string: Id| {
            replace_stored(context, this, Target::Range(range), require_units(context, string)?)
        })
        .method("appendString:", |context: &Context, this: Id, string: Id| {
            replace_target(context, this, Target::End, require_units(context, string)?)
        })
        .method("appendFormat:", |context: &Context, this: Id, format: Id, arguments: Variadic| {
            replace_target(context, this, Target::End, expand_format(context, format, arguments)?)
        })
        .method("setString:", |context: &Context, this: Id, string: Id| {
            replace_target(context, this, Target::All, require_units(context, string)?)
        })
        .method("insertString:atIndex:", |context: &Context, this: Id, string: Id, index: u64| {
            let target = Target::Range(Range { location: index, length: 0 });
            replace_target(context, this, target, require_units(context, string)?)
        })
        .method("deleteCharactersInRange:", |context: &Context, this: Id, range: Range| {
            replace_target(context, this, Target::Range(range), Vec::new())
        })
        .method(
            "replaceOccurrencesOfString:withString:options:range:",
            |context: &Context, this: Id, old: Id, new: Id, options: u64, range: Range| {
                let (units, count) =
                    replace_matches(context, this, old, new, options, Some(range))?;
                replace_target(context, this, Target::All, units).map(|()| count)
            },
        );
}

/// Mutates a string, through the primitive method if its class overrides that.
fn replace_target(context: &Context, this: Id, target: Target, units: Vec<u16>) -> Run {
    if has_library_storage(context, this, "NSString", PRIMITIVE)? {
        return replace_stored(context, this, target, units);
    }
    let range = target.get_range(context.send::<u64>(this, "length", ())? as usize);
    context.send(this, PRIMITIVE, (range, return_units(context, units)?))
}

fn replace_stored(context: &Context, this: Id, target: Target, units: Vec<u16>) -> Run {
    reserve_contents(context.host, 2 * units.len() as u64)?;
    let (length, c_string) =
        context.write(this, Sharing::Unsynchronized, |it: &mut Characters| {
            let length = it.units.len();
            let indexes = target.get_range(length).find_indexes(length);
            let is_changed = indexes.map(|indexes| drop(it.units.splice(indexes, units))).is_some();
            (length, is_changed.then(|| std::mem::take(&mut it.c_string)))
        })?;
    check_range(context, target.get_range(length), length)?;
    context.free(c_string.unwrap_or_default())
}
