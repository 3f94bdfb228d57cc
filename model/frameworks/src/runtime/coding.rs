//! Key-value coding for `NSObject`.

use archeck_llvm::{Context, Id, Ivar, Library, Selector, Variable, Words};
use archeck_objc::{Exit, Run};

use super::encoding::{Type, call_with_values};
use super::handles::intern_text;
use super::lookup::{find_ivar, find_method};
use super::members::{get_address, load_object, store_object};
use super::notifying_classes::find_notifying_class;
use crate::exceptions::{raise, raise_invalid_argument};
use crate::text::{read_text, return_string};

const UNDEFINED_KEY_EXCEPTION: &str = "NSUnknownKeyException";

/// Each scalar's type code, with the selectors that box and unbox it.
const NUMBER_SELECTORS: [(char, &str, &str); 13] = [
    ('B', "numberWithBool:", "boolValue"),
    ('c', "numberWithChar:", "charValue"),
    ('C', "numberWithUnsignedChar:", "unsignedCharValue"),
    ('s', "numberWithShort:", "shortValue"),
    ('S', "numberWithUnsignedShort:", "unsignedShortValue"),
    ('i', "numberWithInt:", "intValue"),
    ('I', "numberWithUnsignedInt:", "unsignedIntValue"),
    ('l', "numberWithInt:", "intValue"),
    ('L', "numberWithUnsignedInt:", "unsignedIntValue"),
    ('q', "numberWithLongLong:", "longLongValue"),
    ('Q', "numberWithUnsignedLongLong:", "unsignedLongLongValue"),
    ('f', "numberWithFloat:", "floatValue"),
    ('d', "numberWithDouble:", "doubleValue"),
];

/// A getter or a setter.
pub struct Accessor {
    pub selector: Selector,
    value_type: Type,
}

pub fn define(library: &mut Library) {
    library.variable("NSUndefinedKeyException", Variable::String(UNDEFINED_KEY_EXCEPTION));
    library
        .category("NSObject")
        .class_method("accessInstanceVariablesDirectly", |_: &Context, _: Id| Ok(true))
        .method("valueForKey:", get_value)
        .method("setValue:forKey:", set_value)
        .method("valueForKeyPath:", get_path_value)
        .method("setValue:forKeyPath:", |context: &Context, this: Id, value: Id, path: Id| {
            match split_path(context, path)? {
                Some((key, rest)) => context.send(
                    context.send(this, "valueForKey:", key)?,
                    "setValue:forKeyPath:",
                    (value, rest),
                ),
                None => context.send::<()>(this, "setValue:forKey:", (value, path)),
            }
        })
        .method("valueForUndefinedKey:", |context: &Context, this: Id, key: Id| -> Run<Id> {
            Err(raise_undefined(context, this, key)?)
        })
        .method("setValue:forUndefinedKey:", |context: &Context, this: Id, _: Id, key: Id| -> Run {
            Err(raise_undefined(context, this, key)?)
        })
        .method("setNilValueForKey:", |context: &Context, this: Id, key: Id| -> Run {
            let reason = format!(
                "the scalar key `{}` of {} is set to nil",
                read_text(context, key)?,
                context.get_label(this)
            );
            Err(raise_invalid_argument(context, reason))
        })
        .method(
            "validateValue:forKey:error:",
            |context: &Context, this: Id, value: u64, key: Id, error: u64| {
                let selector = context.get_selector(&format!(
                    "validate{}:error:",
                    capitalize(&read_key(context, key)?)
                ));
                Ok(find_method(context, context.get_class(this)?, selector)?.is_none()
                    || context.send_selector(this, selector, (value, error))?)
            },
        )
        .method("dictionaryWithValuesForKeys:", |context: &Context, this: Id, keys: Id| {
            let values: Id =
                context.send(context.get_library_class("NSMutableDictionary"), "dictionary", ())?;
            for key in list_items(context, keys)? {
                let value = replace_nil(context, context.send(this, "valueForKey:", key)?)?;
                context.send::<()>(values, "setObject:forKey:", (value, key))?;
            }
            context.autorelease(context.send(values, "copy", ())?)
        })
        .method("setValuesForKeysWithDictionary:", |context: &Context, this: Id, values: Id| {
            let null = replace_nil(context, Id::NIL)?;
            for key in list_items(context, context.send(values, "allKeys", ())?)? {
                let value: Id = context.send(values, "objectForKey:", key)?;
                context.send::<()>(
                    this,
                    "setValue:forKey:",
                    (if value == null { Id::NIL } else { value }, key),
                )?;
            }
            Ok(())
        });
}

pub fn capitalize(key: &str) -> String {
    let (initial, rest) = key.split_at_checked(1).unwrap_or(("", key));
    initial.to_ascii_uppercase() + rest
}

/// The object, or `NSNull` for nil.
pub fn replace_nil(context: &Context, object: Id) -> Run<Id> {
    if object.is_nil() {
        context.send(context.get_library_class("NSNull"), "null", ())
    } else {
        Ok(object)
    }
}

/// The items of a collection, at +0.
pub fn list_items(context: &Context, collection: Id) -> Run<Vec<Id>> {
    let enumerator = context.send(collection, "objectEnumerator", ())?;
    let items = std::iter::repeat_with(|| context.send(enumerator, "nextObject", ()));
    items.take_while(|it| *it != Ok(Id::NIL)).collect()
}

/// The text of a key or a key path, which must not be nil.
pub fn read_key(context: &Context, key: Id) -> Run<String> {
    match key.is_nil() {
        true => Err(raise_invalid_argument(context, "the key is nil")),
        false => read_text(context, key),
    }
}

/// The first key of a path and the rest, if it has several.
fn split_path(context: &Context, path: Id) -> Run<Option<(Id, Id)>> {
    let text = read_text(context, path)?;
    let Some((key, rest)) = text.split_once('.') else { return Ok(None) };
    Ok(Some((return_string(context, key)?, return_string(context, rest)?)))
}

pub fn get_path_value(context: &Context, this: Id, path: Id) -> Run<Id> {
    match split_path(context, path)? {
        Some((key, rest)) => {
            context.send(context.send(this, "valueForKey:", key)?, "valueForKeyPath:", rest)
        }
        None => context.send(this, "valueForKey:", path),
    }
}

fn raise_undefined(context: &Context, this: Id, key: Id) -> Run<Exit> {
    let reason = format!(
        "{} is not key value coding-compliant for the key `{}`",
        context.get_label(this),
        read_text(context, key)?
    );
    Ok(raise(context, UNDEFINED_KEY_EXCEPTION, reason))
}

fn is_codable(value_type: &Type) -> bool {
    let code = value_type.get_code();
    matches!(code, '@' | '#' | '{') || NUMBER_SELECTORS.iter().any(|it| it.0 == code)
}

/// The first method of `class` among `names` whose type at `type_index` can be boxed.
fn find_accessor(
    context: &Context,
    class: Id,
    names: &[String],
    type_index: usize,
) -> Run<Option<Accessor>> {
    for selector in names.iter().map(|name| context.get_selector(name)) {
        let types =
            find_method(context, class, selector)?.and_then(|it| Type::parse_list(&it.types));
        if let Some(value_type) =
            types.and_then(|it| it.into_iter().nth(type_index)).filter(is_codable)
        {
            return Ok(Some(Accessor { selector, value_type }));
        }
    }
    Ok(None)
}

pub fn find_setter(context: &Context, class: Id, key: &str) -> Run<Option<Accessor>> {
    let names = ["set", "_set", "setIs"].map(|prefix| format!("{prefix}{}:", capitalize(key)));
    find_accessor(context, class, &names, 3)
}

fn find_key_ivar(context: &Context, this: Id, key: &str) -> Run<Option<(Ivar, Type)>> {
    let (class, capitalized) = (context.get_class(this)?, capitalize(key));
    let names = [
        format!("_{key}"),
        format!("_is{capitalized}"),
        key.to_owned(),
        format!("is{capitalized}"),
    ];
    let found = names.iter().find_map(|name| {
        let (_, _, ivar) = find_ivar(context, class, name)?;
        let value_type = Type::parse_list(&ivar.encoding)?.pop().filter(is_codable)?;
        Some((ivar, value_type))
    });
    let is_allowed =
        found.is_some() && context.send(class, "accessInstanceVariablesDirectly", ())?;
    Ok(found.filter(|_| is_allowed))
}

fn get_value(context: &Context, this: Id, key: Id) -> Run<Id> {
    let (class, name) = (context.get_class(this)?, read_key(context, key)?);
    let capitalized = capitalize(&name);
    let names = [
        format!("get{capitalized}"),
        name.clone(),
        format!("is{capitalized}"),
        format!("_get{capitalized}"),
        format!("_{name}"),
    ];
    if let Some(getter) = find_accessor(context, class, &names, 0)? {
        let words = Words::from_slice(&[this.0, getter.selector.0]);
        let bytes =
            call_with_values(context, words, &[], &getter.value_type, &|words, address| {
                context.send_words(words, address)
            })?;
        return box_value(context, &getter.value_type, &bytes);
    }
    if context.find_method(class, context.get_selector(&format!("countOf{capitalized}"))).is_some()
    {
        return Err(
            context.report_unsupported(format!("key-value coding through `countOf{capitalized}`"))
        );
    }
    match find_key_ivar(context, this, &name)? {
        Some((ivar, value_type)) if value_type.get_code() == '@' => {
            load_object(context, this, &ivar)
        }
        Some((ivar, value_type)) => box_value(
            context,
            &value_type,
            &context.read_bytes(get_address(this, &ivar), value_type.layout.size)?,
        ),
        None => context.send(this, "valueForUndefinedKey:", key),
    }
}

fn set_value(context: &Context, this: Id, value: Id, key: Id) -> Run {
    let (class, name) = (context.get_class(this)?, read_key(context, key)?);
    if let Some(Accessor { selector, value_type }) = find_setter(context, class, &name)? {
        let Some(bytes) = unbox_value(context, &value_type, value)? else {
            return context.send(this, "setNilValueForKey:", key);
        };
        let (words, arguments) =
            (Words::from_slice(&[this.0, selector.0]), [(&value_type, &bytes[..])]);
        return call_with_values(context, words, &arguments, &Type::default(), &|words, _| {
            context.send_words(words, 0)
        })
        .map(drop);
    }
    let Some((ivar, value_type)) = find_key_ivar(context, this, &name)? else {
        return context.send(this, "setValue:forUndefinedKey:", (value, key));
    };
    let Some(bytes) = unbox_value(context, &value_type, value)? else {
        return context.send(this, "setNilValueForKey:", key);
    };
    let notifies = find_notifying_class(context, class).is_some()
        && context.send(
            context.send(this, "class", ())?,
            "automaticallyNotifiesObserversForKey:",
            key,
        )?;
    let notify = |selector| if notifies { context.send(this, selector, key) } else { Ok(()) };
    notify("willChangeValueForKey:")?;
    match value_type.get_code() {
        '@' => store_object(context, this, &ivar, value, true)?,
        _ => context.write_bytes(get_address(this, &ivar), &bytes)?,
    }
    notify("didChangeValueForKey:")
}

/// The object for a value, at +0.
fn box_value(context: &Context, value_type: &Type, bytes: &[u8]) -> Run<Id> {
    let (code, words) = (value_type.get_code(), value_type.split_value(bytes));
    match NUMBER_SELECTORS.iter().find(|it| it.0 == code) {
        Some(&(_, selector, _)) => {
            context.send(context.get_library_class("NSNumber"), selector, words)
        }
        None if code == '{' => context.with_local(value_type.layout.size, |buffer| {
            context.write_bytes(buffer, bytes)?;
            // An instance variable's encoding also names the fields.
            let encoding: String =
                value_type.get_unqualified_text().split('"').step_by(2).collect();
            let arguments = (buffer, intern_text(context, &encoding)?);
            context.send(
                context.get_library_class("NSValue"),
                "valueWithBytes:objCType:",
                arguments,
            )
        }),
        None => Ok(Id(words[0])),
    }
}

/// The bytes of a value, unless it is nil and the type is no object.
fn unbox_value(context: &Context, value_type: &Type, value: Id) -> Run<Option<Vec<u8>>> {
    let (code, size) = (value_type.get_code(), value_type.layout.size);
    let bytes = match NUMBER_SELECTORS.iter().find(|it| it.0 == code) {
        _ if matches!(code, '@' | '#') => value.0.to_le_bytes().into(),
        _ if value.is_nil() => return Ok(None),
        Some(&(_, _, selector)) => {
            value_type.take_value(context, &mut &context.send::<Words>(value, selector, ())?[..])?
        }
        None => context.with_local(size, |buffer| {
            context.send::<()>(value, "getValue:", buffer)?;
            context.read_bytes(buffer, size)
        })?,
    };
    Ok(Some(bytes))
}
