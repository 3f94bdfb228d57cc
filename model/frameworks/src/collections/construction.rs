//! The collection classes, with their initializers and copies.

use archeck_llvm::{Context, Id, Library, Pointer, Variable, Variadic, Words};
use archeck_objc::Run;

use super::elements::{get_count, list_argument, list_pairs, load_objects, store_objects};
use super::family::{
    CLASSES, Family, check_family, define_factories, get_kind, release_on_throw, send_primitive,
};
use super::mutation::{
    EMPTY_ARRAY, EMPTY_DICTIONARY, add_elements, copy_collection, initialize, put_pairs,
};
use crate::exceptions::raise_invalid_argument;

/// Each class's factory methods, with their initializers.
const FACTORIES: [(&str, &[(&str, &str)]); 8] = [
    (
        "NSArray",
        &[
            ("array", "init"),
            ("arrayWithObject:", "initWithObject:"),
            ("arrayWithObjects:", "initWithObjects:"),
            ("arrayWithObjects:count:", "initWithObjects:count:"),
            ("arrayWithArray:", "initWithArray:"),
        ],
    ),
    (
        "NSSet",
        &[
            ("set", "init"),
            ("setWithObject:", "initWithObject:"),
            ("setWithObjects:", "initWithObjects:"),
            ("setWithObjects:count:", "initWithObjects:count:"),
            ("setWithArray:", "initWithArray:"),
            ("setWithSet:", "initWithSet:"),
        ],
    ),
    (
        "NSOrderedSet",
        &[
            ("orderedSet", "init"),
            ("orderedSetWithObject:", "initWithObject:"),
            ("orderedSetWithObjects:", "initWithObjects:"),
            ("orderedSetWithObjects:count:", "initWithObjects:count:"),
            ("orderedSetWithArray:", "initWithArray:"),
            ("orderedSetWithSet:", "initWithSet:"),
            ("orderedSetWithOrderedSet:", "initWithOrderedSet:"),
        ],
    ),
    (
        "NSDictionary",
        &[
            ("dictionary", "init"),
            ("dictionaryWithObject:forKey:", "initWithObject:forKey:"),
            ("dictionaryWithObjects:forKeys:", "initWithObjects:forKeys:"),
            ("dictionaryWithObjects:forKeys:count:", "initWithObjects:forKeys:count:"),
            ("dictionaryWithObjectsAndKeys:", "initWithObjectsAndKeys:"),
            ("dictionaryWithDictionary:", "initWithDictionary:"),
        ],
    ),
    ("NSMutableArray", &[("arrayWithCapacity:", "initWithCapacity:")]),
    ("NSMutableSet", &[("setWithCapacity:", "initWithCapacity:")]),
    ("NSMutableOrderedSet", &[("orderedSetWithCapacity:", "initWithCapacity:")]),
    ("NSMutableDictionary", &[("dictionaryWithCapacity:", "initWithCapacity:")]),
];

pub fn define(library: &mut Library) {
    for (name, superclass, family, _) in CLASSES {
        let mut class = library.class(name, Some(superclass));
        if superclass == "NSObject" && family != Family::Cache {
            class.protocol("NSCopying").protocol("NSFastEnumeration").method("count", get_count);
            class.method("copyWithZone:", |context: &Context, this: Id| {
                copy_collection(context, this, false)
            });
        }
    }
    for (name, factories) in FACTORIES {
        let mut class = library.category(name);
        define_factories(&mut class, factories);
        if name.starts_with("NSMutable") {
            // The capacity is only a hint.
            class.method("initWithCapacity:", |context: &Context, this: Id, _: u64| {
                initialize(context, this, &|| Ok(true))
            });
            continue;
        }
        class
            .protocol("NSMutableCopying")
            .protocol("NSSecureCoding")
            .protocol("NSCoding")
            .method("mutableCopyWithZone:", |context: &Context, this: Id| {
                copy_collection(context, this, true)
            })
            .method("init", |context: &Context, this: Id| {
                match get_kind(context, this)?.is_custom {
                    true => Ok(this),
                    false => initialize(context, this, &|| Ok(true)),
                }
            });
    }
    library
        .singleton(EMPTY_ARRAY, "NSArray")
        .singleton(EMPTY_DICTIONARY, "NSDictionary")
        .variable("__NSArray0__", Variable::Singleton(EMPTY_ARRAY))
        .variable("__NSDictionary0__", Variable::Singleton(EMPTY_DICTIONARY));
    define_element_initializers(library);
    define_dictionary_initializers(library);
}

fn define_element_initializers(library: &mut Library) {
    let sources = [
        (Family::Array, "initWithArray:", "initWithArray:copyItems:"),
        (Family::Set, "initWithSet:", "initWithSet:copyItems:"),
        (Family::OrderedSet, "initWithOrderedSet:", "initWithOrderedSet:copyItems:"),
    ];
    for (name, source_count) in [("NSArray", 1), ("NSSet", 2), ("NSOrderedSet", 3)] {
        let mut class = library.category(name);
        class
            .method("initWithObject:", |context: &Context, this: Id, object: Id| {
                initialize_elements(context, this, Ok(vec![object]), false)
            })
            .method("initWithObjects:", |context: &Context, this: Id, first: Id, rest: Variadic| {
                initialize_elements(context, this, list_until_nil(context, first, rest), false)
            })
            .method(
                "initWithObjects:count:",
                |context: &Context, this: Id, objects: Pointer, count: u64| {
                    initialize_elements(context, this, load_objects(context, objects, count), false)
                },
            );
        for &(family, plain, copying) in &sources[..source_count] {
            class
                .method(plain, move |context: &Context, this: Id, source: Id| {
                    initialize_elements(
                        context,
                        this,
                        list_argument(context, source, family),
                        false,
                    )
                })
                .method(copying, move |context: &Context, this: Id, source: Id, copies: bool| {
                    initialize_elements(
                        context,
                        this,
                        list_argument(context, source, family),
                        copies,
                    )
                });
        }
    }
}

fn define_dictionary_initializers(library: &mut Library) {
    library
        .category("NSDictionary")
        .method("initWithObject:forKey:", |context: &Context, this: Id, value: Id, key: Id| {
            initialize_pairs(context, this, Ok(vec![(key, value)]), false)
        })
        .method(
            "initWithObjects:forKeys:count:",
            |context: &Context, this: Id, values: Pointer, keys: Pointer, count: u64| {
                let [keys, values] = [keys, values].map(|it| load_objects(context, it, count));
                initialize_pairs(context, this, zip_pairs(context, keys?, values?), false)
            },
        )
        .method("initWithObjects:forKeys:", |context: &Context, this: Id, values: Id, keys: Id| {
            let list = |array| list_argument(context, array, Family::Array);
            let pairs = list(keys).and_then(|keys| zip_pairs(context, keys, list(values)?));
            initialize_pairs(context, this, pairs, false)
        })
        .method(
            "initWithObjectsAndKeys:",
            |context: &Context, this: Id, first: Id, rest: Variadic| {
                let objects = list_until_nil(context, first, rest)?;
                let pairs =
                    objects.chunks(2).map(|it| (it.get(1).copied().unwrap_or_default(), it[0]));
                initialize_pairs(context, this, Ok(pairs.collect()), false)
            },
        )
        .method("initWithDictionary:", |context: &Context, this: Id, source: Id| {
            initialize_with_dictionary(context, this, source, false)
        })
        .method("initWithDictionary:copyItems:", initialize_with_dictionary);
}

fn initialize_with_dictionary(context: &Context, this: Id, source: Id, copies: bool) -> Run<Id> {
    let pairs = check_family(context, source, Family::Dictionary);
    initialize_pairs(context, this, pairs.and_then(|()| list_pairs(context, source)), copies)
}

fn zip_pairs(context: &Context, keys: Vec<Id>, values: Vec<Id>) -> Run<Vec<(Id, Id)>> {
    if keys.len() != values.len() {
        let reason = format!("{} objects are given for {} keys", values.len(), keys.len());
        return Err(raise_invalid_argument(context, &reason));
    }
    Ok(keys.into_iter().zip(values).collect())
}

fn list_until_nil(context: &Context, mut next: Id, mut rest: Variadic) -> Run<Vec<Id>> {
    let mut objects = Vec::new();
    while !next.is_nil() {
        objects.push(std::mem::replace(&mut next, rest.take_next(context)?));
    }
    Ok(objects)
}

fn with_copy(context: &Context, object: Id, body: &dyn Fn(Id) -> Run) -> Run {
    let copy = context.send(object, "copyWithZone:", 0u64)?;
    release_on_throw(context, &[copy], body(copy))?;
    context.release(copy)
}

fn copy_if_requested(context: &Context, objects: Vec<Id>, copies: bool) -> Run<Vec<Id>> {
    let copy_object = |it| context.autorelease(context.send(it, "copyWithZone:", 0u64)?);
    if copies { objects.into_iter().map(copy_object).collect() } else { Ok(objects) }
}

/// Sends a subclass the primitive initializer `selector`, with `lists` as C arrays and then their
/// length. If that is the running method, a mutable subclass is sent `initWithCapacity:` and `fill`ed.
fn initialize_subclass(
    context: &Context,
    this: Id,
    selector: &str,
    lists: &[&[Id]],
    fill: &dyn Fn(Id) -> Run,
) -> Run<Id> {
    let count = lists[0].len() as u64;
    let is_running = context.arguments.get(1) == Some(&context.get_selector(selector).0);
    if is_running && get_kind(context, this)?.is_mutable {
        return match context.send(this, "initWithCapacity:", count)? {
            Id::NIL => Ok(Id::NIL),
            this => release_on_throw(context, &[this], fill(this)).map(|()| this),
        };
    }
    context.with_local(8 * count.max(1) * lists.len() as u64, |buffer| {
        store_objects(context, buffer, &lists.concat())?;
        let addresses = (0..lists.len() as u64).map(|index| buffer.offset(8 * count * index).0);
        send_primitive(context, this, selector, Words::from_iter(addresses.chain([count])))
    })
}

fn initialize_elements(
    context: &Context,
    this: Id,
    objects: Run<Vec<Id>>,
    copies: bool,
) -> Run<Id> {
    let objects = release_on_throw(context, &[this], objects)?;
    if get_kind(context, this)?.is_custom {
        let objects = copy_if_requested(context, objects, copies)?;
        let fill = |this| add_elements(context, this, &objects);
        return initialize_subclass(context, this, "initWithObjects:count:", &[&objects], &fill);
    }
    let add_copy = |&it| with_copy(context, it, &|copy| add_elements(context, this, &[copy]));
    initialize(context, this, &|| {
        if copies {
            objects.iter().try_for_each(add_copy)
        } else {
            add_elements(context, this, &objects)
        }
        .map(|()| objects.is_empty())
    })
}

fn initialize_pairs(
    context: &Context,
    this: Id,
    pairs: Run<Vec<(Id, Id)>>,
    copies: bool,
) -> Run<Id> {
    let pairs = release_on_throw(context, &[this], pairs)?;
    if get_kind(context, this)?.is_custom {
        let (keys, values): (Vec<_>, _) = pairs.iter().copied().unzip();
        let values = copy_if_requested(context, values, copies)?;
        let (selector, fill) =
            ("initWithObjects:forKeys:count:", |this| put_pairs(context, this, &pairs));
        return initialize_subclass(context, this, selector, &[&values, &keys], &fill);
    }
    let put_copy =
        |&(key, value)| with_copy(context, value, &|copy| put_pairs(context, this, &[(key, copy)]));
    initialize(context, this, &|| {
        if copies { pairs.iter().try_for_each(put_copy) } else { put_pairs(context, this, &pairs) }
            .map(|()| pairs.is_empty())
    })
}
