//! `NSUserDefaults`, whose domains are in memory and empty when the program starts.

use std::collections::BTreeMap;

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Library, Variable};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::frames::run_in_frame;

use super::methods::{is_kind_of, raise_in_method, return_array};
use crate::concurrency::properties::{list_items, with_lock};
use crate::text::read_text;

const STANDARD_DEFAULTS: &str = "the standard user defaults";
const CHANGE_NOTIFICATION: &str = "NSUserDefaultsDidChangeNotification";

/// The domain that an instance writes to.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Domain {
    #[default]
    Application,
    Suite(String),
    Registration,
}

impl Contents for Domain {}

/// The values of all instances, by domain and key. The standard instance owns them.
#[derive(Default, Hash)]
struct Database(BTreeMap<(Domain, String), Id>);

impl Contents for Database {
    fn visit_references(&self, references: &mut References<'_>) {
        self.0.values().for_each(|&it| references.add(Strength::Strong, "value", it));
    }
}

pub fn define(library: &mut Library) {
    library
        .variable(CHANGE_NOTIFICATION, Variable::String(CHANGE_NOTIFICATION))
        .singleton(STANDARD_DEFAULTS, "NSUserDefaults");
    let class = &mut library.class("NSUserDefaults", Some("NSObject"));
    class
        .class_method("standardUserDefaults", |context: &Context, _: Id| {
            Ok(context.get_singleton(STANDARD_DEFAULTS))
        })
        .method("initWithSuiteName:", |context: &Context, this: Id, name: Id| {
            if !name.is_nil() {
                let domain = Domain::Suite(read_text(context, name)?);
                context.write(this, Sharing::Immutable, |it| *it = domain)?;
            }
            Ok(this)
        })
        .method("objectForKey:", get_object)
        .method("valueForKey:", get_object)
        .method("setObject:forKey:", set_object)
        .method("setValue:forKey:", set_object)
        .method("removeObjectForKey:", |context: &Context, this: Id, key: Id| {
            set_object(context, this, Id::NIL, key)
        })
        .method("registerDefaults:", |context: &Context, this: Id, values: Id| {
            for key in list_items(context, context.send(values, "allKeys", ())?)? {
                let value = context.send(values, "objectForKey:", key)?;
                store_value(context, Domain::Registration, key, value)?;
            }
            post_change(context, this)
        })
        // Every change is already visible to every instance.
        .method("synchronize", |_: &Context, _: Id| Ok(true))
        .method("stringForKey:", |context: &Context, this: Id, key: Id| {
            let value = get_typed_object(context, this, key, &["NSString", "NSNumber"])?;
            match is_kind_of(context, value, "NSNumber")? {
                true => context.send(value, "stringValue", ()),
                false => Ok(value),
            }
        });
    for (selector, class_name) in [
        ("arrayForKey:", "NSArray"),
        ("dictionaryForKey:", "NSDictionary"),
        ("dataForKey:", "NSData"),
    ] {
        class.method(selector, move |context: &Context, this: Id, key: Id| {
            get_typed_object(context, this, key, &[class_name])
        });
    }
    define_number::<i64>(
        class,
        ["integerForKey:", "integerValue", "setInteger:forKey:", "numberWithInteger:"],
    );
    define_number::<f32>(
        class,
        ["floatForKey:", "floatValue", "setFloat:forKey:", "numberWithFloat:"],
    );
    define_number::<f64>(
        class,
        ["doubleForKey:", "doubleValue", "setDouble:forKey:", "numberWithDouble:"],
    );
    define_number::<bool>(
        class,
        ["boolForKey:", "boolValue", "setBool:forKey:", "numberWithBool:"],
    );
}

fn define_number<T: Abi + 'static>(
    class: &mut ClassBuilder,
    [getter, unboxer, setter, factory]: [&'static str; 4],
) {
    class
        .method(getter, move |context: &Context, this: Id, key: Id| {
            let value = get_typed_object(context, this, key, &["NSString", "NSNumber"])?;
            context.send::<T>(value, unboxer, ())
        })
        .method(setter, move |context: &Context, this: Id, value: T, key: Id| {
            let number: Id = context.send(context.get_library_class("NSNumber"), factory, value)?;
            context.send::<()>(this, "setObject:forKey:", (number, key))
        });
}

fn read_key(context: &Context, key: Id) -> Run<String> {
    match is_kind_of(context, key, "NSString")? {
        true => read_text(context, key),
        false => Err(context.report_unsupported("a key of `NSUserDefaults` that is not a string")),
    }
}

fn read_domain(context: &Context, this: Id) -> Run<Domain> {
    context.read(this, Sharing::Immutable, Domain::clone)
}

fn get_object(context: &Context, this: Id, key: Id) -> Run<Id> {
    let (owner, key) = (context.get_singleton(STANDARD_DEFAULTS), read_key(context, key)?);
    let keys = [read_domain(context, this)?, Domain::Registration].map(|it| (it, key.clone()));
    let find = |it: &Database| keys.iter().find_map(|key| it.0.get(key).copied());
    context.autorelease(with_lock(context, owner, || {
        context.retain(context.read(owner, Sharing::Synchronized, find)?.unwrap_or_default())
    })?)
}

/// The value of `key` if it is a kind of one of `class_names`, or else nil.
fn get_typed_object(context: &Context, this: Id, key: Id, class_names: &[&str]) -> Run<Id> {
    let value = context.send(this, "objectForKey:", key)?;
    Ok(if is_kind_of_any(context, value, class_names)? { value } else { Id::NIL })
}

fn is_kind_of_any(context: &Context, object: Id, class_names: &[&str]) -> Run<bool> {
    class_names
        .iter()
        .try_fold(false, |is_match, it| Ok(is_match || is_kind_of(context, object, it)?))
}

fn set_object(context: &Context, this: Id, value: Id, key: Id) -> Run {
    store_value(context, read_domain(context, this)?, key, value)?;
    post_change(context, this)
}

/// Stores a copy of `value`, or removes `key` if `value` is nil.
fn store_value(context: &Context, domain: Domain, key: Id, value: Id) -> Run {
    let (owner, key) =
        (context.get_singleton(STANDARD_DEFAULTS), (domain, read_key(context, key)?));
    let value = match value {
        Id::NIL => value,
        _ => context.retain(copy_property_list(context, value)?)?,
    };
    let exchange = |it: &mut Database| match value {
        Id::NIL => it.0.remove(&key),
        _ => it.0.insert(key, value),
    };
    let old = with_lock(context, owner, || context.write(owner, Sharing::Synchronized, exchange))?;
    context.release(old.unwrap_or_default())
}

fn post_change(context: &Context, this: Id) -> Run {
    let class = context.get_library_class("NSNotificationCenter");
    let center = context.send(class, "defaultCenter", ())?;
    let name = context.get_literal(CHANGE_NOTIFICATION);
    context.send(center, "postNotificationName:object:", (name, this))
}

/// An autoreleased, deep, immutable copy. Raises unless `value` is a property list.
fn copy_property_list(context: &Context, value: Id) -> Run<Id> {
    if is_kind_of_any(context, value, &["NSString", "NSNumber", "NSData", "NSDate"])? {
        return context.autorelease(context.send(value, "copy", ())?);
    }
    let copy_items = |items: Vec<Id>| {
        // The frame bounds the depth of the recursion.
        run_in_frame(context.host, 0, || {
            let copies = items.iter().map(|&it| copy_property_list(context, it));
            return_array(context, &copies.collect::<Run<Vec<_>>>()?)
        })
    };
    let raise_invalid = |object| {
        let reason = format!("{} is not valid in a property list", context.get_label(object));
        raise_in_method(context, "NSInvalidArgumentException", &reason)
    };
    if is_kind_of(context, value, "NSArray")? {
        return copy_items(list_items(context, value)?);
    }
    if !is_kind_of(context, value, "NSDictionary")? {
        return Err(raise_invalid(value));
    }
    let keys = context.send(value, "allKeys", ())?;
    let values = list_items(context, keys)?.into_iter().map(|key| {
        match is_kind_of(context, key, "NSString")? {
            true => context.send(value, "objectForKey:", key),
            false => Err(raise_invalid(key)),
        }
    });
    let values = copy_items(values.collect::<Run<_>>()?)?;
    let class = context.get_library_class("NSDictionary");
    context.send(class, "dictionaryWithObjects:forKeys:", (values, keys))
}
