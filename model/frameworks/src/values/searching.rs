//! Compares, searches, splits and replaces in strings.

use std::cmp::Ordering;
use std::ops::Range as Indexes;

use archeck_llvm::{ClassBuilder, Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::frames::count_instructions;
use archeck_objc::memory::reserve_contents;

use super::character_sets::{iter_characters, read_set};
use super::methods::{
    check_options, check_range, convert_to_range, require_object, require_text, require_units,
    return_strings,
};
use super::patterns::{Match, Pattern, replace_with_template};
use super::strings::read_range;
use crate::text::{read_text, read_units, return_string, return_units};
use crate::types::{NOT_FOUND, Range};

pub const CASE_INSENSITIVE: u64 = 1;
pub const LITERAL: u64 = 2;
pub const BACKWARDS: u64 = 4;
pub const ANCHORED: u64 = 8;
const NUMERIC: u64 = 64;
const FORCED_ORDERING: u64 = 512;
const REGULAR_EXPRESSION: u64 = 1024;
const SEARCH_OPTIONS: u64 = CASE_INSENSITIVE | LITERAL | BACKWARDS | ANCHORED;

pub fn define(library: &mut Library) {
    let class = &mut library.category("NSString");
    define_comparisons(class);
    define_searches(class);
    define_splitting(class);
}

fn define_comparisons(class: &mut ClassBuilder) {
    for (selector, options) in [("compare:", 0), ("caseInsensitiveCompare:", CASE_INSENSITIVE)] {
        class.method(selector, move |context: &Context, this: Id, other: Id| {
            compare_units(context, read_units(context, this)?, other, options)
        });
    }
    for (selector, options) in [
        ("localizedCompare:", 0),
        ("localizedCaseInsensitiveCompare:", CASE_INSENSITIVE),
        ("localizedStandardCompare:", NUMERIC),
    ] {
        class.method(selector, move |context: &Context, this: Id, other: Id| {
            collate_strings(context, this, other, options)
        });
    }
    class
        .method("compare:options:", |context: &Context, this: Id, other: Id, options: u64| {
            compare_units(context, read_units(context, this)?, other, options)
        })
        .method(
            "compare:options:range:",
            |context: &Context, this: Id, other: Id, options: u64, range: Range| {
                compare_units(context, read_range(context, this, range)?, other, options)
            },
        )
        .method(
            "commonPrefixWithString:options:",
            |context: &Context, this: Id, other: Id, options: u64| {
                check_options(context, options, CASE_INSENSITIVE | LITERAL)?;
                let units = read_units(context, this)?;
                let first = fold_units(context, &units, options)?;
                let second = fold_units(context, &read_units(context, other)?, options)?;
                let length = first.iter().zip(&second).take_while(|(a, b)| a == b).count();
                return_units(context, units[..length].to_vec())
            },
        );
}

fn define_searches(class: &mut ClassBuilder) {
    for (selector, options) in [
        ("hasPrefix:", LITERAL | ANCHORED),
        ("hasSuffix:", LITERAL | ANCHORED | BACKWARDS),
        ("containsString:", 0),
        ("localizedCaseInsensitiveContainsString:", CASE_INSENSITIVE),
    ] {
        class.method(selector, move |context: &Context, this: Id, other: Id| {
            Ok(find_string(context, this, other, options, None)?.location != NOT_FOUND)
        });
    }
    type Search = fn(&Context, Id, Id, u64, Option<Range>) -> Run<Range>;
    for (selectors, search) in [
        (
            ["rangeOfString:", "rangeOfString:options:", "rangeOfString:options:range:"],
            find_string as Search,
        ),
        (
            [
                "rangeOfCharacterFromSet:",
                "rangeOfCharacterFromSet:options:",
                "rangeOfCharacterFromSet:options:range:",
            ],
            find_character,
        ),
    ] {
        class
            .method(selectors[0], move |context: &Context, this: Id, pattern: Id| {
                search(context, this, pattern, 0, None)
            })
            .method(selectors[1], move |context: &Context, this: Id, pattern: Id, options: u64| {
                search(context, this, pattern, options, None)
            })
            .method(
                selectors[2],
                move |context: &Context, this: Id, pattern: Id, options: u64, range: Range| {
                    search(context, this, pattern, options, Some(range))
                },
            );
    }
    class
        .method(
            "stringByReplacingOccurrencesOfString:withString:",
            |context: &Context, this: Id, old: Id, new: Id| {
                return_units(context, replace_matches(context, this, old, new, 0, None)?.0)
            },
        )
        .method(
            "stringByReplacingOccurrencesOfString:withString:options:range:",
            |context: &Context, this: Id, old: Id, new: Id, options: u64, range: Range| {
                let (units, _) = replace_matches(context, this, old, new, options, Some(range))?;
                return_units(context, units)
            },
        );
}

fn define_splitting(class: &mut ClassBuilder) {
    class
        .method("componentsSeparatedByString:", |context: &Context, this: Id, separator: Id| {
            let units = read_units(context, this)?;
            let matches = list_string_matches(context, &units, separator, 0, None)?;
            return_strings(context, split_units(&units, matches))
        })
        .method("componentsSeparatedByCharactersInSet:", |context: &Context, this: Id, set: Id| {
            let units = read_units(context, this)?;
            let matches = list_characters(context, &units, set, true)?;
            return_strings(context, split_units(&units, matches))
        })
        .method("stringByTrimmingCharactersInSet:", |context: &Context, this: Id, set: Id| {
            let units = read_units(context, this)?;
            let kept = list_characters(context, &units, set, false)?;
            let indexes = kept.first().zip(kept.last()).map_or(0..0, |(a, b)| a.start..b.end);
            return_units(context, units[indexes].to_vec())
        })
        .method("enumerateLinesUsingBlock:", |context: &Context, this: Id, block: Id| {
            let text = read_text(context, this)?.replace("\r\n", "\n");
            context.with_local(1, |stop: Pointer| {
                for line in text.split_terminator(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']) {
                    context.call_block::<()>(block, (return_string(context, line)?, stop))?;
                    if context.load_integer(stop, 1)? != 0 {
                        break;
                    }
                }
                Ok(())
            })
        });
}

/// Maps each of `units` to one that is equal for all that `options` treat as equal.
pub fn fold_units(context: &Context, units: &[u16], options: u64) -> Run<Vec<u16>> {
    if options & LITERAL == 0 && units.iter().any(|unit| (0x300..0x370).contains(unit)) {
        return Err(context.report_unsupported("a non-literal comparison of combining marks"));
    }
    let fold_case = |unit: u16| {
        let lowercase = char::from_u32(unit.into())?.to_lowercase().next()?;
        u16::try_from(u32::from(lowercase)).ok().filter(|_| options & CASE_INSENSITIVE != 0)
    };
    Ok(units.iter().map(|&unit| fold_case(unit).unwrap_or(unit)).collect())
}

fn compare_units(context: &Context, first: Vec<u16>, other: Id, options: u64) -> Run<i64> {
    check_options(context, options, SEARCH_OPTIONS | NUMERIC | FORCED_ORDERING)?;
    let second = read_units(context, other)?;
    let get_key = |units| Ok(get_sort_key(&fold_units(context, units, options)?, options));
    let tie_order =
        if options & FORCED_ORDERING != 0 { first.cmp(&second) } else { Ordering::Equal };
    Ok(get_key(&first)?.cmp(&get_key(&second)?).then(tie_order) as i64)
}

/// In a numeric comparison, a run of digits sorts by its length without leading zeros.
fn get_sort_key(units: &[u16], options: u64) -> Vec<usize> {
    let is_digit = |unit: &u16| options & NUMERIC != 0 && (0x30..0x3a).contains(unit);
    let mut key = Vec::new();
    for mut run in units.chunk_by(|a, b| is_digit(a) && is_digit(b)) {
        if is_digit(&run[0]) {
            run = &run[run.iter().take_while(|&&unit| unit == 0x30).count()..];
            key.extend([0x30, run.len()]);
        }
        key.extend(run.iter().map(|&unit| usize::from(unit)));
    }
    key
}

/// Compares as the `en_US` locale does: case only breaks a tie, and lowercase is first.
fn collate_strings(context: &Context, this: Id, other: Id, options: u64) -> Run<i64> {
    const ORDER: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let get_key = |string| {
        let text = read_text(context, string)?;
        let get_rank = |character: char| match character.is_ascii_alphanumeric() {
            true => Some(character.to_ascii_lowercase() as u16),
            false => ORDER.find(character).map(|index| index as u16),
        };
        let ranks: Option<Vec<_>> = text.chars().map(get_rank).collect();
        let ranks = ranks.ok_or_else(|| {
            context.report_unsupported("a localized comparison of text that is not printable ASCII")
        })?;
        let cases = text.chars().map(|it| options & CASE_INSENSITIVE == 0 && it.is_uppercase());
        Ok((get_sort_key(&ranks, options), cases.collect::<Vec<_>>()))
    };
    Ok(get_key(this)?.cmp(&get_key(other)?) as i64)
}

/// The disjoint matches of `pattern` within `indexes` of `units`, in the order of the search.
pub fn list_matches(
    context: &Context,
    units: &[u16],
    pattern: &[u16],
    options: u64,
    indexes: Indexes<usize>,
) -> Run<Vec<Indexes<usize>>> {
    let (mut matches, mut rest, length) = (Vec::new(), indexes, pattern.len());
    count_instructions(context.host, (rest.len() * length / 64) as u64)?;
    while length > 0 && rest.len() >= length {
        let start = if options & BACKWARDS == 0 { rest.start } else { rest.end - length };
        let is_match = units[start..start + length] == *pattern;
        matches.extend(is_match.then_some(start..start + length));
        let step = if is_match { length } else { 1 };
        match options {
            _ if options & ANCHORED != 0 => break,
            _ if options & BACKWARDS != 0 => rest.end -= step,
            _ => rest.start += step,
        }
    }
    Ok(matches)
}

fn check_search(
    context: &Context,
    length: usize,
    options: u64,
    range: Option<Range>,
) -> Run<Indexes<usize>> {
    check_options(context, options, SEARCH_OPTIONS)?;
    range.map_or(Ok(0..length), |range| check_range(context, range, length))
}

fn list_string_matches(
    context: &Context,
    units: &[u16],
    pattern: Id,
    options: u64,
    range: Option<Range>,
) -> Run<Vec<Indexes<usize>>> {
    let pattern = fold_units(context, &require_units(context, pattern)?, options)?;
    let indexes = check_search(context, units.len(), options, range)?;
    list_matches(context, &fold_units(context, units, options)?, &pattern, options, indexes)
}

fn list_pattern_matches(
    context: &Context,
    units: &[u16],
    pattern: Id,
    options: u64,
    range: Option<Range>,
    max_count: usize,
) -> Run<Vec<Match>> {
    check_options(context, options, REGULAR_EXPRESSION | CASE_INSENSITIVE | ANCHORED)?;
    let indexes = check_search(context, units.len(), 0, range)?;
    // Both kinds of options have the same bit for case insensitivity.
    Pattern::compile(context, &require_text(context, pattern)?, options & CASE_INSENSITIVE)?
        .list_matches(context, units, indexes, options & ANCHORED != 0, max_count)
}

/// The `NSRange` of a search's result.
pub fn convert_match(indexes: Option<&Indexes<usize>>) -> Range {
    indexes.cloned().map_or(Range { location: NOT_FOUND, length: 0 }, convert_to_range)
}

fn find_string(
    context: &Context,
    this: Id,
    pattern: Id,
    options: u64,
    range: Option<Range>,
) -> Run<Range> {
    let units = read_units(context, this)?;
    if options & REGULAR_EXPRESSION != 0 {
        let matches = list_pattern_matches(context, &units, pattern, options, range, 1)?;
        return Ok(convert_match(matches.first().and_then(|groups| groups[0].as_ref())));
    }
    Ok(convert_match(list_string_matches(context, &units, pattern, options, range)?.first()))
}

/// The characters of `units` whose membership in `set` equals `is_member`.
fn list_characters(
    context: &Context,
    units: &[u16],
    set: Id,
    is_member: bool,
) -> Run<Vec<Indexes<usize>>> {
    let set = read_set(context, require_object(context, set)?)?;
    Ok(iter_characters(units).filter(|it| set.contains(it.1) == is_member).map(|it| it.0).collect())
}

fn find_character(
    context: &Context,
    this: Id,
    set: Id,
    options: u64,
    range: Option<Range>,
) -> Run<Range> {
    check_options(context, options, SEARCH_OPTIONS & !CASE_INSENSITIVE)?;
    let units = read_units(context, this)?;
    let Indexes { start, end } = check_search(context, units.len(), options, range)?;
    let mut matches = list_characters(context, &units, set, true)?;
    matches.retain(|it| start <= it.start && it.end <= end);
    let is_floating = options & ANCHORED == 0;
    Ok(convert_match(match options & BACKWARDS {
        0 => matches.first().filter(|it| is_floating || it.start == start),
        _ => matches.last().filter(|it| is_floating || it.end == end),
    }))
}

/// The parts of `units` around `separators`, which are in ascending order.
fn split_units(units: &[u16], separators: Vec<Indexes<usize>>) -> Vec<Vec<u16>> {
    let starts = [0].into_iter().chain(separators.iter().map(|it| it.end));
    let ends = separators.iter().map(|it| it.start).chain([units.len()]);
    starts.zip(ends).map(|(start, end)| units[start..end].to_vec()).collect()
}

/// The code units of `string` with `new` for each match of `old`, and the number of matches.
pub fn replace_matches(
    context: &Context,
    string: Id,
    old: Id,
    new: Id,
    options: u64,
    range: Option<Range>,
) -> Run<(Vec<u16>, u64)> {
    let (units, new) = (read_units(context, string)?, require_units(context, new)?);
    if options & REGULAR_EXPRESSION != 0 {
        let matches = list_pattern_matches(context, &units, old, options, range, usize::MAX)?;
        return Ok((replace_with_template(context, &units, &matches, &new)?, matches.len() as u64));
    }
    let mut matches = list_string_matches(context, &units, old, options, range)?;
    matches.sort_by_key(|it| it.start);
    let match_count = matches.len() as u64;
    reserve_contents(context.host, match_count * new.len() as u64)?;
    Ok((split_units(&units, matches).join(&new[..]), match_count))
}
