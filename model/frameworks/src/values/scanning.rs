//! Parses strings: their numeric values, and `NSScanner`.

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};

use super::character_sets::{iter_characters, read_set};
use super::methods::{check_range, define_factory, require_object, require_units};
use super::searching::{CASE_INSENSITIVE, LITERAL, fold_units, list_matches};
use crate::text::{read_text, read_units, return_units};
use crate::types::Range;

/// The bits of the number at the start of some text, and its length there.
type Parser = fn(&str) -> Option<(u64, usize)>;

const PARSE_INT: Parser = |text| parse_integer(text, i32::MIN.into(), i32::MAX.into());
const PARSE_LONG: Parser = |text| parse_integer(text, i64::MIN.into(), i64::MAX.into());
const PARSE_FLOAT: Parser = |text| {
    let (bits, length) = parse_double(text)?;
    Some(((f64::from_bits(bits) as f32).to_bits().into(), length))
};

fn skip_sign(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn skip_digits(text: &str) -> &str {
    text.trim_start_matches(|it: char| it.is_ascii_digit())
}

/// The value and the number of the leading digits of `text`.
fn parse_digits(text: &str, radix: u32) -> Option<(i128, usize)> {
    let digits = text.chars().map_while(|it| it.to_digit(radix));
    let (value, count) = digits.fold((0, 0), |(value, count), digit| {
        ((value * i128::from(radix) + i128::from(digit)).min(1 << 64), count + 1)
    });
    (count > 0).then_some((value, count))
}

fn parse_integer(text: &str, min: i128, max: i128) -> Option<(u64, usize)> {
    let digits = skip_sign(text);
    let (magnitude, count) = parse_digits(digits, 10)?;
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    Some((value.clamp(min, max) as u64, text.len() - digits.len() + count))
}

fn parse_hexadecimal(text: &str, max: u64) -> Option<(u64, usize)> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let digits = digits.filter(|it| parse_digits(it, 16).is_some()).unwrap_or(text);
    let (value, count) = parse_digits(digits, 16)?;
    Some((value.min(max.into()) as u64, text.len() - digits.len() + count))
}

fn parse_double(text: &str) -> Option<(u64, usize)> {
    let rest = skip_digits(skip_sign(text));
    let rest = rest.strip_prefix('.').map_or(rest, skip_digits);
    let exponent = rest.strip_prefix(['e', 'E']).map(skip_sign);
    let rest = exponent.filter(|it| parse_digits(it, 10).is_some()).map_or(rest, skip_digits);
    let length = text.len() - rest.len();
    Some((text[..length].parse::<f64>().ok()?.to_bits(), length))
}

fn define_numeric_value<T: Abi>(class: &mut ClassBuilder, selector: &'static str, parse: Parser) {
    class.method(selector, move |context: &Context, this: Id| {
        let bits = parse(read_text(context, this)?.trim_start()).map_or(0, |it| it.0);
        Ok(T::take_words(&mut &[bits][..]))
    });
}

pub fn define(library: &mut Library) {
    let class = &mut library.category("NSString");
    define_numeric_value::<i32>(class, "intValue", PARSE_INT);
    define_numeric_value::<i64>(class, "integerValue", PARSE_LONG);
    define_numeric_value::<i64>(class, "longLongValue", PARSE_LONG);
    define_numeric_value::<f32>(class, "floatValue", PARSE_FLOAT);
    define_numeric_value::<f64>(class, "doubleValue", parse_double);
    define_numeric_value::<bool>(class, "boolValue", |text| {
        let first = skip_sign(text).trim_start_matches('0').chars().next()?;
        Some((matches!(first, 'Y' | 'y' | 'T' | 't' | '1'..='9').into(), 1))
    });
    let class = &mut library.class("NSScanner", Some("NSObject"));
    define_properties(class);
    define_scans(class);
}

#[derive(Clone, Copy, Default, Hash)]
struct Scanner {
    string: Id,
    location: usize,
    skipped_set: Id,
    is_case_sensitive: bool,
}

impl Contents for Scanner {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "string", self.string);
        references.add(Strength::Strong, "charactersToBeSkipped", self.skipped_set);
    }
}

fn read_scanner(context: &Context, this: Id) -> Run<Scanner> {
    context.read(this, Sharing::Unsynchronized, |it: &Scanner| *it)
}

fn set_location(context: &Context, this: Id, location: usize) -> Run {
    context.write(this, Sharing::Unsynchronized, |it: &mut Scanner| it.location = location)
}

fn define_properties(class: &mut ClassBuilder) {
    define_factory::<Id>(class, "scannerWithString:", "initWithString:");
    class
        .method("initWithString:", |context: &Context, this: Id, string: Id| {
            let string = context.send(string, "copy", ())?;
            let skipped_set = context.get_singleton("whitespaceAndNewlineCharacterSet");
            let scanner = Scanner { string, skipped_set, ..Scanner::default() };
            context.write(this, Sharing::Immutable, |it| *it = scanner).map(|()| this)
        })
        .method("string", |context: &Context, this: Id| Ok(read_scanner(context, this)?.string))
        .method("scanLocation", |context: &Context, this: Id| {
            Ok(read_scanner(context, this)?.location as u64)
        })
        .method("setScanLocation:", |context: &Context, this: Id, location: u64| {
            let length = read_units(context, read_scanner(context, this)?.string)?.len();
            let indexes = check_range(context, Range { location, length: 0 }, length)?;
            set_location(context, this, indexes.start)
        })
        .method("charactersToBeSkipped", |context: &Context, this: Id| {
            Ok(read_scanner(context, this)?.skipped_set)
        })
        .method("setCharactersToBeSkipped:", |context: &Context, this: Id, set: Id| {
            let set = context.send(set, "copy", ())?;
            let replace = |it: &mut Scanner| std::mem::replace(&mut it.skipped_set, set);
            context.release(context.write(this, Sharing::Unsynchronized, replace)?)
        })
        .method("caseSensitive", |context: &Context, this: Id| {
            Ok(read_scanner(context, this)?.is_case_sensitive)
        })
        .method("setCaseSensitive:", |context: &Context, this: Id, flag: bool| {
            let set_flag = |it: &mut Scanner| it.is_case_sensitive = flag;
            context.write(this, Sharing::Unsynchronized, set_flag)
        })
        .method("isAtEnd", |context: &Context, this: Id| {
            Ok(read_rest(context, this)?.1.is_empty())
        });
}

/// The length of the prefix of `units` whose membership in `set` equals `is_member`.
fn measure_run(context: &Context, units: &[u16], set: Id, is_member: bool) -> Run<usize> {
    let set = read_set(context, require_object(context, set)?)?;
    let end = iter_characters(units).find(|it| set.contains(it.1) != is_member);
    Ok(end.map_or(units.len(), |it| it.0.start))
}

/// The scanner as it is after the skipped characters, and the code units from there on.
fn read_rest(context: &Context, this: Id) -> Run<(Scanner, Vec<u16>)> {
    let mut scanner = read_scanner(context, this)?;
    let units = read_units(context, scanner.string)?;
    scanner.location = scanner.location.min(units.len());
    if !scanner.skipped_set.is_nil() {
        let rest = &units[scanner.location..];
        scanner.location += measure_run(context, rest, scanner.skipped_set, true)?;
    }
    Ok((scanner, units[scanner.location..].to_vec()))
}

fn find_string(
    context: &Context,
    scanner: Scanner,
    units: &[u16],
    pattern: Id,
) -> Run<Option<std::ops::Range<usize>>> {
    let options = if scanner.is_case_sensitive { LITERAL } else { LITERAL | CASE_INSENSITIVE };
    let pattern = fold_units(context, &require_units(context, pattern)?, options)?;
    let units = fold_units(context, units, options)?;
    Ok(list_matches(context, &units, &pattern, options, 0..units.len())?.into_iter().next())
}

fn define_scans(class: &mut ClassBuilder) {
    for (selector, size, parse) in [
        ("scanInt:", 4, PARSE_INT),
        ("scanInteger:", 8, PARSE_LONG),
        ("scanLongLong:", 8, PARSE_LONG),
        ("scanUnsignedLongLong:", 8, |text| {
            parse_integer(text, 0, u64::MAX.into()).filter(|_| !text.starts_with('-'))
        }),
        ("scanFloat:", 4, PARSE_FLOAT),
        ("scanDouble:", 8, parse_double),
        ("scanHexInt:", 4, |text| parse_hexadecimal(text, u32::MAX.into())),
        ("scanHexLongLong:", 8, |text| parse_hexadecimal(text, u64::MAX)),
    ] {
        class.method(selector, move |context: &Context, this: Id, result: Pointer| {
            let (scanner, rest) = read_rest(context, this)?;
            let Some((bits, length)) = parse(&String::from_utf16_lossy(&rest)) else {
                return Ok(false);
            };
            if !result.is_null() {
                context.write_bytes(result, &bits.to_le_bytes()[..size])?;
            }
            set_location(context, this, scanner.location + length).map(|()| true)
        });
    }
    type Measure = fn(&Context, Scanner, &[u16], Id) -> Run<usize>;
    let scans: [(_, Measure); 4] = [
        ("scanString:intoString:", |context, scanner, rest, pattern| {
            let indexes = find_string(context, scanner, rest, pattern)?;
            Ok(indexes.filter(|it| it.start == 0).map_or(0, |it| it.end))
        }),
        ("scanUpToString:intoString:", |context, scanner, rest, pattern| {
            Ok(find_string(context, scanner, rest, pattern)?.map_or(rest.len(), |it| it.start))
        }),
        ("scanCharactersFromSet:intoString:", |context, _, rest, set| {
            measure_run(context, rest, set, true)
        }),
        ("scanUpToCharactersFromSet:intoString:", |context, _, rest, set| {
            measure_run(context, rest, set, false)
        }),
    ];
    for (selector, measure) in scans {
        class.method(selector, move |context: &Context, this: Id, pattern: Id, result: Pointer| {
            let (scanner, rest) = read_rest(context, this)?;
            let length = measure(context, scanner, &rest, pattern)?;
            if length == 0 {
                return Ok(false);
            }
            if !result.is_null() {
                context.store(result, return_units(context, rest[..length].to_vec())?.0)?;
            }
            set_location(context, this, scanner.location + length).map(|()| true)
        });
    }
}
