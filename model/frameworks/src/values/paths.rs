//! Strings as file paths and as parts of URLs.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;
use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::character_sets::read_set;
use super::methods::{require_object, require_text, return_optional_string, return_strings};
use crate::text::{encode_units, read_text, return_string};

pub fn define(library: &mut Library) {
    let class = &mut library.category("NSString");
    for (selector, convert) in [
        ("lastPathComponent", (|it| get_last_component(it).to_owned()) as fn(&str) -> String),
        ("pathExtension", |it| split_extension(it).1.to_owned()),
        ("stringByDeletingPathExtension", |it| split_extension(it).0.to_owned()),
        ("stringByDeletingLastPathComponent", delete_last_component),
    ] {
        class.method(selector, move |context: &Context, this: Id| {
            return_string(context, &convert(&read_text(context, this)?))
        });
    }
    class
        .class_method("pathWithComponents:", |context: &Context, _: Id, components: Id| {
            return_string(context, &join_components(context, components)?)
        })
        .method("pathComponents", |context: &Context, this: Id| {
            let path = read_text(context, this)?;
            let root = path.starts_with('/').then_some("/");
            let trailing_slash = (path.len() > 1 && path.ends_with('/')).then_some("/");
            let components = root.into_iter().chain(iter_names(&path)).chain(trailing_slash);
            return_strings(context, components.map(encode_units).collect())
        })
        .method("isAbsolutePath", |context: &Context, this: Id| {
            Ok(read_text(context, this)?.starts_with(['/', '~']))
        })
        .method("stringByAppendingPathComponent:", |context: &Context, this: Id, name: Id| {
            let path = append_component(&read_text(context, this)?, &read_text(context, name)?);
            return_string(context, &path)
        })
        .method("stringByAppendingPathExtension:", |context: &Context, this: Id, extension: Id| {
            let (path, extension) = (read_text(context, this)?, require_text(context, extension)?);
            return_optional_string(context, append_extension(&path, &extension))
        })
        .method("stringByRemovingPercentEncoding", |context: &Context, this: Id| {
            return_optional_string(context, decode_percent(&read_text(context, this)?))
        })
        .method(
            "stringByAddingPercentEncodingWithAllowedCharacters:",
            |context: &Context, this: Id, set: Id| {
                let set = read_set(context, require_object(context, set)?)?;
                let text = read_text(context, this)?;
                return_string(context, &encode_percent(&text, &|it| set.contains(it.into())))
            },
        );
}

fn iter_names(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|name| !name.is_empty())
}

/// Removes repeated and trailing slashes.
fn normalize_path(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    root.to_owned() + &iter_names(path).collect::<Vec<_>>().join("/")
}

pub fn trim_trailing_slashes(path: &str) -> &str {
    &path[..path.trim_end_matches('/').len().max(path.starts_with('/').into())]
}

fn get_last_component(path: &str) -> &str {
    iter_names(path).next_back().unwrap_or(trim_trailing_slashes(path))
}

pub fn delete_last_component(path: &str) -> String {
    let path = normalize_path(path);
    path[..path.rfind('/').map_or(0, |index| index.max(1))].to_owned()
}

fn append_component(path: &str, name: &str) -> String {
    normalize_path(&if path.is_empty() { name.to_owned() } else { format!("{path}/{name}") })
}

/// The path without its extension, and the extension.
pub fn split_extension(path: &str) -> (&str, &str) {
    let path = trim_trailing_slashes(path);
    let is_extension = |&(stem, extension): &(&str, &str)| {
        !stem.is_empty() && !stem.ends_with('/') && !extension.contains('/')
    };
    path.rsplit_once('.').filter(is_extension).unwrap_or((path, ""))
}

pub fn append_extension(path: &str, extension: &str) -> Option<String> {
    match path.trim_end_matches('/') {
        "" => None,
        path if extension.is_empty() => Some(path.to_owned()),
        path => (!extension.contains('/')).then(|| format!("{path}.{extension}")),
    }
}

/// The path for an array of strings.
pub fn join_components(context: &Context, components: Id) -> Run<String> {
    let separator = return_string(context, "/")?;
    let path = context.send(components, "componentsJoinedByString:", separator)?;
    read_text(context, path).map(|path| normalize_path(&path))
}

pub fn encode_percent(text: &str, is_allowed: &dyn Fn(char) -> bool) -> String {
    let mut result = String::new();
    for byte in text.bytes() {
        match byte.is_ascii() && is_allowed(byte.into()) {
            true => result.push(byte.into()),
            false => result += percent_encode_byte(byte),
        }
    }
    result
}

/// Whether two hexadecimal digits follow each `%`.
pub fn has_valid_escapes(text: &str) -> bool {
    let count_digits = |rest: &str| rest.bytes().take_while(u8::is_ascii_hexdigit).count();
    text.split('%').skip(1).all(|rest| count_digits(rest) >= 2)
}

pub fn decode_percent(text: &str) -> Option<String> {
    percent_decode_str(text).decode_utf8().ok().filter(|_| has_valid_escapes(text)).map(Into::into)
}
