//! `NSJSONSerialization`.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::frames::count_steps;
use archeck_objc::memory::reserve_contents;
use serde_json::Value;

use super::data::{read_data, return_data};
use super::methods::{check_options, is_kind_of, raise_in_method, require_object, return_array};
use super::numbers::{Number, read_number};
use crate::concurrency::properties::list_items;
use crate::format::format_magnitude;
use crate::text::{read_text, return_string};

const MUTABLE_CONTAINERS: u64 = 1;
const MUTABLE_LEAVES: u64 = 2;
const FRAGMENTS_ALLOWED: u64 = 4;
const PRETTY_PRINTED: u64 = 1;
const SORTED_KEYS: u64 = 2;
const WITHOUT_ESCAPING_SLASHES: u64 = 8;
/// `NSPropertyListReadCorruptError`.
const CORRUPT_DATA_CODE: i64 = 3840;
/// The same as the parser's limit.
const MAX_DEPTH: usize = 128;
const TOO_DEEP: &str = "JSON that is nested 128 or more levels deep";

pub fn define(library: &mut Library) {
    library
        .class("NSJSONSerialization", Some("NSObject"))
        .class_method("JSONObjectWithData:options:error:", parse_json)
        .class_method("isValidJSONObject:", |context: &Context, _: Id, object: Id| {
            Ok(convert_root(context, object, 0)?.is_some())
        })
        .class_method(
            "dataWithJSONObject:options:error:",
            |context: &Context, _: Id, object: Id, options: u64| {
                check_options(context, options, 0b1111)?;
                let Some(value) = convert_root(context, object, options)? else {
                    let reason = "the object cannot be converted to JSON";
                    return Err(raise_in_method(context, "NSInvalidArgumentException", reason));
                };
                return_data(context, format_value(&value, options, 0).as_bytes())
            },
        );
}

fn parse_json(context: &Context, _: Id, data: Id, options: u64, error: Pointer) -> Run<Id> {
    check_options(context, options, MUTABLE_CONTAINERS | MUTABLE_LEAVES | FRAGMENTS_ALLOWED)?;
    let bytes = read_data(context, require_object(context, data)?)?;
    if bytes.iter().take(4).any(|byte| matches!(byte, 0 | 0xfe | 0xff)) {
        return Err(context.report_unsupported("JSON in UTF-16 or UTF-32"));
    }
    // A value takes at least two bytes of text.
    reserve_contents(context.host, (bytes.len() * size_of::<Value>() / 2) as u64)?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let reason = match serde_json::from_slice::<Value>(text) {
        Ok(value) if value.is_array() || value.is_object() || options & FRAGMENTS_ALLOWED != 0 => {
            return create_object(context, &value, options);
        }
        Ok(_) => "the top-level value is not an array or an object".to_owned(),
        Err(error) => error.to_string(),
    };
    // Foundation accepts both.
    if reason.starts_with("trailing comma") {
        return Err(context.report_unsupported("JSON with a trailing comma"));
    } else if reason.starts_with("recursion limit") {
        return Err(context.report_unsupported(TOO_DEEP));
    }
    if !error.is_null() {
        let entry = (return_string(context, &reason)?, context.get_literal("NSDebugDescription"));
        let class = context.get_library_class("NSDictionary");
        let user_info: Id = context.send(class, "dictionaryWithObject:forKey:", entry)?;
        let arguments = (context.get_literal("NSCocoaErrorDomain"), CORRUPT_DATA_CODE, user_info);
        let class = context.get_library_class("NSError");
        context.store(error, context.send(class, "errorWithDomain:code:userInfo:", arguments)?)?;
    }
    Ok(Id::NIL)
}

/// The autoreleased object for `value`.
fn create_object(context: &Context, value: &Value, options: u64) -> Run<Id> {
    let number_class = context.get_library_class("NSNumber");
    let create_array = |values: &mut dyn Iterator<Item = &Value>| {
        let objects = values.map(|it| create_object(context, it, options));
        return_array(context, &objects.collect::<Run<Vec<_>>>()?)
    };
    let (object, mutability_option) = match value {
        Value::Null => return context.send(context.get_library_class("NSNull"), "null", ()),
        Value::Bool(value) => return context.send(number_class, "numberWithBool:", *value),
        Value::Number(number) => {
            return match (number.as_i64(), number.as_u64(), number.as_f64()) {
                (Some(it), ..) => context.send(number_class, "numberWithLongLong:", it),
                (_, Some(it), _) => context.send(number_class, "numberWithUnsignedLongLong:", it),
                (.., it) => context.send(number_class, "numberWithDouble:", it.unwrap_or(f64::NAN)),
            };
        }
        Value::String(text) => (return_string(context, text)?, MUTABLE_LEAVES),
        Value::Array(values) => (create_array(&mut values.iter())?, MUTABLE_CONTAINERS),
        Value::Object(entries) => {
            let keys = entries.keys().map(|key| return_string(context, key));
            let keys = return_array(context, &keys.collect::<Run<Vec<_>>>()?)?;
            let arguments = (create_array(&mut entries.values())?, keys);
            let class = context.get_library_class("NSDictionary");
            (context.send(class, "dictionaryWithObjects:forKeys:", arguments)?, MUTABLE_CONTAINERS)
        }
    };
    match options & mutability_option {
        0 => Ok(object),
        _ => context.autorelease(context.send(object, "mutableCopy", ())?),
    }
}

fn convert_root(context: &Context, object: Id, options: u64) -> Run<Option<Value>> {
    let value = convert_object(context, object, 1)?;
    Ok(value.filter(|it| it.is_array() || it.is_object() || options & FRAGMENTS_ALLOWED != 0))
}

/// `None` if `object` or anything in it has no JSON form.
fn convert_object(context: &Context, object: Id, depth: usize) -> Run<Option<Value>> {
    if depth > MAX_DEPTH {
        return Err(context.report_unsupported(TOO_DEEP));
    }
    count_steps(context.host, 1)?;
    reserve_contents(context.host, size_of::<Value>() as u64)?;
    if is_kind_of(context, object, "NSString")? {
        let text = read_text(context, object)?;
        reserve_contents(context.host, text.len() as u64).map(|()| Some(text.into()))
    } else if is_kind_of(context, object, "NSNumber")? {
        Ok(match read_number(context, object)? {
            Number::Boolean(value) => Some(value.into()),
            Number::Integer(_, value) => serde_json::Number::from_i128(value).map(Value::Number),
            Number::Real(_, bits) => {
                serde_json::Number::from_f64(f64::from_bits(bits)).map(Value::Number)
            }
        })
    } else if is_kind_of(context, object, "NSArray")? {
        let elements = list_items(context, object)?.into_iter();
        let values = elements.map(|it| convert_object(context, it, depth + 1));
        Ok(values.collect::<Run<Option<_>>>()?.map(Value::Array))
    } else if is_kind_of(context, object, "NSDictionary")? {
        let mut entries = serde_json::Map::new();
        for key in list_items(context, context.send(object, "allKeys", ())?)? {
            let value = context.send(object, "objectForKey:", key)?;
            let convert = |it| convert_object(context, it, depth + 1);
            let (Some(Value::String(key)), Some(value)) = (convert(key)?, convert(value)?) else {
                return Ok(None);
            };
            entries.insert(key, value);
        }
        Ok(Some(entries.into()))
    } else {
        Ok(is_kind_of(context, object, "NSNull")?.then_some(Value::Null))
    }
}

fn format_value(value: &Value, options: u64, depth: usize) -> String {
    let is_pretty = options & PRETTY_PRINTED != 0;
    let format_child = |child: &Value| format_value(child, options, depth + 1);
    let (open, items, close): (_, Vec<_>, _) = match value {
        Value::Array(values) => ('[', values.iter().map(format_child).collect(), ']'),
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            if options & SORTED_KEYS != 0 {
                entries.sort_by_cached_key(|&(key, _)| (create_sort_key(key), key));
            }
            let colon = if is_pretty { " : " } else { ":" };
            let format_entry = |(key, value): (&String, _)| {
                format_child(&key.as_str().into()) + colon + &format_child(value)
            };
            ('{', entries.into_iter().map(format_entry).collect(), '}')
        }
        Value::Number(number) if number.is_f64() => {
            let value = number.as_f64().unwrap_or_default();
            let sign = if value.is_sign_negative() { "-" } else { "" };
            return format!("{sign}{}", format_magnitude(value.abs(), b'g', Some(17), false));
        }
        _ if options & WITHOUT_ESCAPING_SLASHES != 0 => return value.to_string(),
        _ => return value.to_string().replace('/', "\\/"),
    };
    if !is_pretty {
        return format!("{open}{}{close}", items.join(","));
    }
    let indent = "  ".repeat(depth);
    let lines: Vec<_> = items.iter().map(|item| format!("{indent}  {item}")).collect();
    format!("{open}\n{}\n{indent}{close}", lines.join(",\n"))
}

/// Orders keys without regard to case, and runs of digits by their value.
fn create_sort_key(key: &str) -> Vec<(u8, usize, Vec<u8>)> {
    let key = key.to_lowercase();
    let runs =
        key.as_bytes().chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit());
    runs.map(|run| {
        let digits: Vec<_> = run.iter().copied().skip_while(|&it| it == b'0').collect();
        (if run[0].is_ascii_digit() { b'0' } else { run[0] }, digits.len(), digits)
    })
    .collect()
}
