//! Describes collections in the text format of property lists.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;
use archeck_objc::frames::run_in_frame;
use archeck_objc::memory::reserve_contents;

use super::elements::{list_elements, list_pairs};
use super::family::{Family, find_kind, get_kind};
use crate::text::{read_text, return_string};

const MAX_DEPTH: u64 = 32;
const INDENT: &str = "    ";

pub fn define(library: &mut Library) {
    for name in ["NSArray", "NSDictionary", "NSSet", "NSOrderedSet"] {
        library
            .category(name)
            .method("description", |context: &Context, this: Id| {
                return_description(context, this, Id::NIL, 0)
            })
            .method("descriptionWithLocale:", |context: &Context, this: Id, locale: Id| {
                return_description(context, this, locale, 0)
            })
            .method("descriptionWithLocale:indent:", return_description);
    }
    library.category("NSArray").method("debugDescription", return_debug_description).method(
        "componentsJoinedByString:",
        |context: &Context, this: Id, separator: Id| {
            let (separator, elements) =
                (read_text(context, separator)?, list_elements(context, this)?);
            reserve_contents(context.host, (separator.len() * elements.len()) as u64)?;
            let parts = elements
                .into_iter()
                .map(|element| read_description(context, element, "description"));
            return_string(context, &parts.collect::<Run<Vec<_>>>()?.join(&separator))
        },
    );
}

fn return_description(context: &Context, this: Id, locale: Id, depth: u64) -> Run<Id> {
    if !locale.is_nil() {
        return Err(context.report_unsupported("a collection's description with a locale"));
    }
    return_string(context, &describe(context, this, depth)?)
}

/// An array's debug description, which starts with the name of Foundation's private class.
fn return_debug_description(context: &Context, this: Id) -> Run<Id> {
    let (kind, elements) = (get_kind(context, this)?, list_elements(context, this)?);
    let class_name = match elements.len() {
        _ if kind.is_custom => context.get_class_name(context.get_class(this)?),
        _ if kind.is_mutable => "__NSArrayM".to_owned(),
        0 => "__NSArray0".to_owned(),
        1 => "__NSSingleObjectArrayI".to_owned(),
        _ => "__NSArrayI".to_owned(),
    };
    // The frame bounds the depth of the recursion.
    let lines = run_in_frame(context.host, 0, || {
        let describe_element = |&it| read_description(context, it, "debugDescription");
        elements.iter().map(describe_element).collect::<Run<Vec<_>>>()
    })?;
    return_string(context, &format!("<{class_name} {:#x}>(\n{}\n)\n", this.0, lines.join(",\n")))
}

fn read_description(context: &Context, object: Id, selector: &str) -> Run<String> {
    let text = read_text(context, context.send(object, selector, ())?)?;
    reserve_contents(context.host, text.len() as u64).map(|()| text)
}

fn describe(context: &Context, object: Id, depth: u64) -> Run<String> {
    if depth > MAX_DEPTH {
        let name = format!("the description of collections nested more than {MAX_DEPTH} deep");
        return Err(context.report_unsupported(name));
    }
    let describe_child = |child| describe(context, child, depth + 1);
    let (open, separator, close) = match find_kind(context, object)?.map(|kind| kind.family) {
        Some(Family::Array) => ("(", ",", ")"),
        Some(Family::Set | Family::OrderedSet) => ("{(", ",", ")}"),
        Some(Family::Dictionary) => ("{", "", "}"),
        _ => return Ok(quote(&read_description(context, object, "description")?)),
    };
    let lines: Vec<String> = if separator.is_empty() {
        let describe_pair = |(key, value)| Ok((describe_child(key)?, describe_child(value)?));
        let pairs = list_pairs(context, object)?.into_iter().map(describe_pair);
        let mut pairs = pairs.collect::<Run<Vec<_>>>()?;
        pairs.sort_by(|first, second| first.0.trim_matches('"').cmp(second.0.trim_matches('"')));
        pairs.iter().map(|(key, value)| format!("{key} = {value};")).collect()
    } else {
        list_elements(context, object)?.into_iter().map(describe_child).collect::<Run<_>>()?
    };
    let indent = INDENT.repeat(depth as usize);
    let lines: Vec<_> = lines.iter().map(|line| format!("\n{indent}{INDENT}{line}")).collect();
    let text = format!("{indent}{open}{}\n{indent}{close}", lines.join(separator));
    reserve_contents(context.host, text.len() as u64).map(|()| text)
}

fn quote(text: &str) -> String {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return text.to_owned();
    }
    let escape = |unit: u16| match u8::try_from(unit).map(char::from) {
        Ok(character @ ('"' | '\\' | '\n' | '\t')) => character.escape_default().to_string(),
        Ok(character) if character.is_ascii() => character.to_string(),
        _ => format!("\\U{unit:04x}"),
    };
    format!("\"{}\"", text.encode_utf16().map(escape).collect::<String>())
}
