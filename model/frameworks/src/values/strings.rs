//! `NSString`: creation, characters, equality and derived strings.

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Library, Pointer, Variadic};
use archeck_objc::Run;
use archeck_objc::memory::reserve_contents;

use super::methods::{
    check_range, compute_hash, create_object, define_default_factory, define_equality, is_kind_of,
    raise_in_method, require_object, require_units, run_initializer,
};
use crate::format::format_units;
use crate::text::{
    create_from_units, find_tagged_string, has_library_storage, read_stored_units, read_text,
    read_units, return_string, return_units, store_units,
};
use crate::types::Range;

pub fn define(library: &mut Library) {
    library.class("NSTaggedPointerString", Some("NSString"));
    library.class("__NSCFConstantString", Some("NSString"));
    let class = &mut library.class("NSString", Some("NSObject"));
    define_creation(class);
    define_derived_strings(class);
    define_equality(class, "NSString", Some("isEqualToString:"), |context, this, other| {
        Ok(read_units(context, this)? == read_units(context, other)?)
    });
    class
        .protocol("NSCopying")
        .protocol("NSMutableCopying")
        .method("length", |context: &Context, this: Id| {
            read_stored_units(context, this, |units| units.len() as u64)
        })
        .method("characterAtIndex:", |context: &Context, this: Id, index: u64| {
            let get_unit = |units: &[u16]| (units.get(index as usize).copied(), units.len());
            let (unit, length) = read_stored_units(context, this, get_unit)?;
            check_range(context, Range { location: index, length: 1 }, length)?;
            Ok(unit.unwrap_or_default())
        })
        .method(
            "getCharacters:range:",
            |context: &Context, this: Id, buffer: Pointer, range: Range| {
                let units = read_range(context, this, range)?;
                let bytes: Vec<_> = units.into_iter().flat_map(u16::to_le_bytes).collect();
                context.write_bytes(buffer, &bytes)
            },
        )
        .method("hash", |context: &Context, this: Id| Ok(compute_hash(read_units(context, this)?)))
        .method("description", |_: &Context, this: Id| Ok(this))
        .method("copyWithZone:", |context: &Context, this: Id, _: Pointer| {
            let is_immutable = has_library_storage(context, this, "NSString", "length")?
                && !is_kind_of(context, this, "NSMutableString")?;
            match is_immutable {
                true => context.retain(this),
                false => create_from_units(context, read_units(context, this)?),
            }
        })
        .method("mutableCopyWithZone:", |context: &Context, this: Id, _: Pointer| {
            let units = read_units(context, this)?;
            store_units(context, context.create_library_instance("NSMutableString")?, units)
        });
}

/// Defines an `initializer` and its `factory`, whose result is nil if `get_units` gives nothing.
pub fn define_constructor<A: Abi + 'static>(
    class: &mut ClassBuilder,
    factory: Option<&'static str>,
    initializer: &'static str,
    get_units: fn(&Context, A) -> Run<Option<Vec<u16>>>,
) {
    class.method(initializer, move |context: &Context, this: Id, arguments: A| {
        run_initializer(context, this, || {
            get_units(context, arguments)?.map_or(Ok(Id::NIL), |it| initialize(context, this, it))
        })
    });
    let Some(factory) = factory else { return };
    class.class_method(factory, move |context: &Context, class: Id, arguments: A| {
        if class == context.get_library_class("NSString") {
            return get_units(context, arguments)?
                .map_or(Ok(Id::NIL), |it| return_units(context, it));
        }
        context.autorelease(create_object(context, class, initializer, arguments.into_words())?)
    });
}

fn initialize(context: &Context, this: Id, units: Vec<u16>) -> Run<Id> {
    let is_plain = context.get_class(this)? == context.get_library_class("NSString");
    match find_tagged_string(context, &units).filter(|_| is_plain) {
        Some(string) => context.release(this).map(|()| string),
        None => store_units(context, this, units),
    }
}

fn define_creation(class: &mut ClassBuilder) {
    define_default_factory(class, "string");
    define_constructor(class, Some("stringWithString:"), "initWithString:", |context, string| {
        require_units(context, string).map(Some)
    });
    define_constructor(
        class,
        Some("stringWithFormat:"),
        "initWithFormat:",
        |context, (format, arguments)| expand_format(context, format, arguments).map(Some),
    );
    define_constructor(class, None, "initWithFormat:arguments:", |context, (format, list)| {
        expand_format(context, format, Variadic::from_list(list)).map(Some)
    });
    define_constructor(
        class,
        None,
        "initWithFormat:locale:arguments:",
        |context, (format, locale, list)| match locale {
            Id::NIL => expand_format(context, format, Variadic::from_list(list)).map(Some),
            _ => Err(context.report_unsupported("formatting with a locale")),
        },
    );
    define_constructor(
        class,
        Some("stringWithCharacters:length:"),
        "initWithCharacters:length:",
        |context, (address, length): (Pointer, u64)| {
            let bytes = context.read_bytes(address, length.saturating_mul(2))?;
            Ok(Some(bytes.chunks(2).map(|it| u16::from_le_bytes([it[0], it[1]])).collect()))
        },
    );
}

fn define_derived_strings(class: &mut ClassBuilder) {
    for (selector, convert) in [
        ("uppercaseString", str::to_uppercase as fn(&str) -> String),
        ("lowercaseString", str::to_lowercase),
        ("capitalizedString", capitalize_words),
    ] {
        class.method(selector, move |context: &Context, this: Id| {
            return_string(context, &convert(&read_text(context, this)?))
        });
    }
    class
        .method("substringWithRange:", |context: &Context, this: Id, range: Range| {
            return_units(context, read_range(context, this, range)?)
        })
        .method("substringToIndex:", |context: &Context, this: Id, length: u64| {
            return_units(context, read_range(context, this, Range { location: 0, length })?)
        })
        .method("substringFromIndex:", |context: &Context, this: Id, location: u64| {
            let units = read_units(context, this)?;
            let start = check_range(context, Range { location, length: 0 }, units.len())?.start;
            return_units(context, units[start..].to_vec())
        })
        .method("stringByAppendingString:", |context: &Context, this: Id, suffix: Id| {
            return_concatenation(context, this, require_units(context, suffix)?)
        })
        .method(
            "stringByAppendingFormat:",
            |context: &Context, this: Id, format: Id, arguments: Variadic| {
                return_concatenation(context, this, expand_format(context, format, arguments)?)
            },
        )
        .method(
            "stringByReplacingCharactersInRange:withString:",
            |context: &Context, this: Id, range: Range, replacement: Id| {
                let mut units = read_units(context, this)?;
                let indexes = check_range(context, range, units.len())?;
                units.splice(indexes, require_units(context, replacement)?);
                return_units(context, units)
            },
        )
        .method("stringByPaddingToLength:withString:startingAtIndex:", pad_string);
}

/// Expands the running method's `format`, which must not be nil.
pub fn expand_format(context: &Context, format: Id, arguments: Variadic) -> Run<Vec<u16>> {
    format_units(context, require_object(context, format)?, arguments)
}

pub fn read_range(context: &Context, string: Id, range: Range) -> Run<Vec<u16>> {
    let units = read_units(context, string)?;
    Ok(units[check_range(context, range, units.len())?].to_vec())
}

fn return_concatenation(context: &Context, prefix: Id, suffix: Vec<u16>) -> Run<Id> {
    return_units(context, [read_units(context, prefix)?, suffix].concat())
}

fn pad_string(context: &Context, this: Id, length: u64, padding: Id, index: u64) -> Run<Id> {
    let (units, padding) = (read_units(context, this)?, read_units(context, padding)?);
    if length > units.len() as u64 && index >= padding.len() as u64 {
        return Err(raise_in_method(
            context,
            "NSInvalidArgumentException",
            "out of range padIndex",
        ));
    }
    reserve_contents(context.host, length)?;
    let padded = units.iter().chain(padding.iter().cycle().skip(index as usize));
    return_units(context, padded.take(length as usize).copied().collect())
}

/// A word starts at each letter that does not follow a letter or an apostrophe.
fn capitalize_words(text: &str) -> String {
    let (mut result, mut is_in_word) = (String::new(), false);
    for character in text.chars() {
        match is_in_word {
            true => result.extend(character.to_lowercase()),
            false => result.extend(character.to_uppercase()),
        }
        is_in_word = character.is_alphabetic() || (is_in_word && matches!(character, '\'' | '’'));
    }
    result
}
