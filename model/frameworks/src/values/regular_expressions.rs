//! `NSRegularExpression` and `NSTextCheckingResult`.

use archeck_llvm::{ClassBuilder, Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::memory::reserve_contents;

use super::methods::{
    check_options, check_range, define_equality, define_factory, define_immutable_copy,
    raise_in_method, require_text, require_units, run_initializer,
};
use super::patterns::{
    ANCHORS_MATCH_LINES, CASE_INSENSITIVE, DOT_MATCHES_LINE_SEPARATORS, IGNORE_METACHARACTERS,
    Match, Pattern, escape_pattern, replace_with_template,
};
use super::searching::convert_match;
use crate::text::{return_string, return_units};
use crate::types::Range;

const SUPPORTED_OPTIONS: u64 =
    CASE_INSENSITIVE | IGNORE_METACHARACTERS | DOT_MATCHES_LINE_SEPARATORS | ANCHORS_MATCH_LINES;
const MATCHING_ANCHORED: u64 = 4;

#[derive(Clone, Default, PartialEq, Hash)]
struct Expression {
    source: String,
    options: u64,
}

impl Contents for Expression {}

#[derive(Default, Hash)]
struct CheckingResult(Match);

impl Contents for CheckingResult {}

/// A string, its `NSMatchingOptions`, and the range to search.
type Search = (Id, u64, Range);

pub fn define(library: &mut Library) {
    let class = &mut library.class("NSTextCheckingResult", Some("NSObject"));
    define_immutable_copy(class);
    class
        .method("range", |context: &Context, this: Id| get_group_range(context, this, 0))
        .method("rangeAtIndex:", get_group_range)
        .method("numberOfRanges", |context: &Context, this: Id| {
            context.read(this, Sharing::Immutable, |it: &CheckingResult| it.0.len() as u64)
        });

    let class = &mut library.class("NSRegularExpression", Some("NSObject"));
    let initializer = "initWithPattern:options:error:";
    let factory = "regularExpressionWithPattern:options:error:";
    define_factory::<(Id, u64, Pointer)>(class, factory, initializer);
    define_immutable_copy(class);
    define_equality(class, "NSRegularExpression", None, |context, this, other| {
        Ok(read_expression(context, this)? == read_expression(context, other)?)
    });
    define_searches(class);
    class
        .class_method("escapedPatternForString:", |context: &Context, _: Id, string: Id| {
            return_string(context, &escape_pattern(&require_text(context, string)?))
        })
        // An invalid pattern is unsupported, so this never returns an error.
        .method(initializer, |context: &Context, this: Id, source: Id, options: u64, _: Pointer| {
            run_initializer(context, this, || {
                check_options(context, options, SUPPORTED_OPTIONS)?;
                let source = require_text(context, source)?;
                Pattern::compile(context, &source, options)?;
                reserve_contents(context.host, source.len() as u64)?;
                context
                    .write(this, Sharing::Immutable, |it| *it = Expression { source, options })?;
                Ok(this)
            })
        })
        .method("pattern", |context: &Context, this: Id| {
            return_string(context, &read_expression(context, this)?.source)
        })
        .method(
            "options",
            |context: &Context, this: Id| Ok(read_expression(context, this)?.options),
        )
        .method("hash", |context: &Context, this: Id| {
            context.send::<u64>(context.send(this, "pattern", ())?, "hash", ())
        })
        .method("numberOfCaptureGroups", |context: &Context, this: Id| {
            Ok(compile_expression(context, this)?.get_group_count() as u64)
        });
}

fn define_searches(class: &mut ClassBuilder) {
    class
        .method("numberOfMatchesInString:options:range:", |context: &Context, this: Id, search| {
            Ok(run_search(context, this, search, usize::MAX)?.1.len() as u64)
        })
        .method("firstMatchInString:options:range:", |context: &Context, this: Id, search| {
            let first = run_search(context, this, search, 1)?.1.pop();
            first.map_or(Ok(Id::NIL), |groups| return_result(context, groups))
        })
        .method(
            "rangeOfFirstMatchInString:options:range:",
            |context: &Context, this: Id, search| {
                let (_, matches) = run_search(context, this, search, 1)?;
                Ok(convert_match(matches.first().and_then(|groups| groups[0].as_ref())))
            },
        )
        .method("matchesInString:options:range:", |context: &Context, this: Id, search| {
            let results: Id =
                context.send(context.get_library_class("NSMutableArray"), "array", ())?;
            for groups in run_search(context, this, search, usize::MAX)?.1 {
                context.send::<()>(results, "addObject:", return_result(context, groups)?)?;
            }
            context.autorelease(context.send(results, "copy", ())?)
        })
        .method(
            "enumerateMatchesInString:options:range:usingBlock:",
            |context: &Context, this: Id, string: Id, options: u64, range: Range, block: Id| {
                let (_, matches) = run_search(context, this, (string, options, range), usize::MAX)?;
                context.with_local(1, |stop: Pointer| {
                    for groups in &matches {
                        let result = return_result(context, groups.clone())?;
                        context.call_block::<()>(block, (result, 0u64, stop))?;
                        if context.load_integer(stop, 1)? != 0 {
                            break;
                        }
                    }
                    Ok(())
                })
            },
        )
        .method(
            "stringByReplacingMatchesInString:options:range:withTemplate:",
            |context: &Context, this: Id, string: Id, options: u64, range: Range, template: Id| {
                let (units, matches) =
                    run_search(context, this, (string, options, range), usize::MAX)?;
                let template = require_units(context, template)?;
                return_units(context, replace_with_template(context, &units, &matches, &template)?)
            },
        );
}

fn read_expression(context: &Context, this: Id) -> Run<Expression> {
    context.read(this, Sharing::Immutable, Expression::clone)
}

fn compile_expression(context: &Context, this: Id) -> Run<Pattern> {
    let Expression { source, options } = read_expression(context, this)?;
    Pattern::compile(context, &source, options)
}

/// The code units of the searched string, and its first `max_count` matches.
fn run_search(
    context: &Context,
    this: Id,
    (string, options, range): Search,
    max_count: usize,
) -> Run<(Vec<u16>, Vec<Match>)> {
    check_options(context, options, MATCHING_ANCHORED)?;
    let units = require_units(context, string)?;
    let indexes = check_range(context, range, units.len())?;
    let pattern = compile_expression(context, this)?;
    let matches = pattern.list_matches(context, &units, indexes, options != 0, max_count)?;
    Ok((units, matches))
}

fn return_result(context: &Context, groups: Match) -> Run<Id> {
    let result = context.create_library_instance("NSTextCheckingResult")?;
    context.write(result, Sharing::Immutable, |it| *it = CheckingResult(groups))?;
    context.autorelease(result)
}

fn get_group_range(context: &Context, this: Id, index: u64) -> Run<Range> {
    let get_range = |it: &CheckingResult| Some(convert_match(it.0.get(index as usize)?.as_ref()));
    context.read(this, Sharing::Immutable, get_range)?.ok_or_else(|| {
        raise_in_method(context, "NSRangeException", &format!("index {index} out of bounds"))
    })
}
