//! `CFArray`, `CFDictionary` and `CFSet`, which are the Foundation classes with other policies.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id, Library, Pointer, Variable};
use archeck_objc::Run;
use archeck_objc::contents::Strength;

use super::dictionaries::store_pairs;
use super::elements::{
    contains_member, get_count, get_element, list_elements, list_pairs, list_range, load_objects,
    look_up, store_objects,
};
use super::entries;
use super::family::{Family, check_family, get_kind};
use super::mutation::{
    Span, copy_collection, remove_all, remove_key, set_item_policy, splice_items,
};
use super::policy::{Equality, Functions, Policy};
use super::sequences::search;
use crate::exceptions::raise_as;
use crate::types::{NOT_FOUND, Range};

const RETAIN: &str = "archeck.collection_retain";
const COPY: &str = "archeck.collection_copy";
const RELEASE: &str = "archeck.collection_release";
const DESCRIBE: &str = "archeck.collection_describe";
const EQUAL: &str = "archeck.collection_equal";
const HASH: &str = "archeck.collection_hash";

pub fn define(library: &mut Library) {
    let unhashed = Variable::Functions(&["", RETAIN, RELEASE, DESCRIBE, EQUAL]);
    let hashed = Variable::Functions(&["", RETAIN, RELEASE, DESCRIBE, EQUAL, HASH]);
    library
        .function(RETAIN, |context: &Context, _: Id, object: Id| context.retain(object))
        .function(COPY, |context: &Context, _: Id, object: Id| {
            context.send::<Id>(object, "copy", ())
        })
        .function(RELEASE, |context: &Context, _: Id, object: Id| context.release(object))
        .function(DESCRIBE, |context: &Context, object: Id| {
            context.retain(context.send(object, "description", ())?)
        })
        .function(EQUAL, |context: &Context, first: Id, second: Id| {
            Policy::default().are_equal(context, first, second)
        })
        .function(HASH, |context: &Context, object: Id| {
            Policy::default().compute_hash(context, object)
        })
        .variable("kCFTypeArrayCallBacks", unhashed)
        .variable("kCFTypeDictionaryValueCallBacks", unhashed)
        .variable("kCFTypeDictionaryKeyCallBacks", hashed)
        .variable("kCFTypeSetCallBacks", hashed)
        .variable(
            "kCFCopyStringDictionaryKeyCallBacks",
            Variable::Functions(&["", COPY, RELEASE, DESCRIBE, EQUAL, HASH]),
        );
    let families = [
        (
            Family::Array,
            [
                "CFArrayGetCount",
                "CFArrayCreateCopy",
                "CFArrayCreateMutableCopy",
                "CFArrayRemoveAllValues",
            ],
        ),
        (
            Family::Dictionary,
            [
                "CFDictionaryGetCount",
                "CFDictionaryCreateCopy",
                "CFDictionaryCreateMutableCopy",
                "CFDictionaryRemoveAllValues",
            ],
        ),
        (
            Family::Set,
            ["CFSetGetCount", "CFSetCreateCopy", "CFSetCreateMutableCopy", "CFSetRemoveAllValues"],
        ),
    ];
    for (family, [count, copy, mutable_copy, clear]) in families {
        library
            .function(count, move |context: &Context, this: Id| {
                get_count(context, check(context, this, family)?)
            })
            .function(copy, move |context: &Context, _: Id, this: Id| {
                copy_collection(context, check(context, this, family)?, false)
            })
            .function(mutable_copy, move |context: &Context, _: Id, _: u64, this: Id| {
                copy_collection(context, check(context, this, family)?, true)
            })
            .function(clear, move |context: &Context, this: Id| {
                remove_all(context, check_mutable(context, this, family)?)
            });
    }
    define_arrays(library);
    define_dictionaries(library);
    define_sets(library);
}

fn define_arrays(library: &mut Library) {
    library
        .function(
            "CFArrayCreate",
            |context: &Context, _: Id, values: Pointer, count: u64, callbacks: Pointer| {
                let this = create_array(context, false, callbacks)?;
                splice_items(context, this, Span::End, &load_objects(context, values, count)?)
                    .map(|()| this)
            },
        )
        .function("CFArrayCreateMutable", |context: &Context, _: Id, _: u64, callbacks: Pointer| {
            create_array(context, true, callbacks)
        })
        .function("CFArrayGetValueAtIndex", |context: &Context, this: Id, index: u64| {
            get_element(context, check(context, this, Family::Array)?, index)
        })
        .function(
            "CFArrayGetValues",
            |context: &Context, this: Id, range: Range, buffer: Pointer| {
                store_objects(context, buffer, &list_array(context, this, range)?)
            },
        )
        .function("CFArrayGetFirstIndexOfValue", find_first_index)
        .function("CFArrayContainsValue", |context: &Context, this: Id, range: Range, value: Id| {
            Ok(find_first_index(context, this, range, value)? >= 0)
        })
        .function(
            "CFArrayApplyFunction",
            |context: &Context, this: Id, range: Range, function: Pointer, argument: u64| {
                list_array(context, this, range)?
                    .into_iter()
                    .try_for_each(|it| context.call::<()>(function, (it, argument)))
            },
        )
        .function("CFArrayAppendValue", |context: &Context, this: Id, value: Id| {
            splice_array(context, this, Span::End, &[value])
        })
        .function("CFArrayAppendArray", |context: &Context, this: Id, other: Id, range: Range| {
            splice_array(context, this, Span::End, &list_array(context, other, range)?)
        })
        .function(
            "CFArrayInsertValueAtIndex",
            |context: &Context, this: Id, index: u64, value: Id| {
                splice_array(context, this, Span::at(index, 0), &[value])
            },
        )
        .function("CFArraySetValueAtIndex", |context: &Context, this: Id, index: u64, value: Id| {
            let count = get_count(context, check(context, this, Family::Array)?)?;
            splice_array(context, this, Span::at(index, (index != count).into()), &[value])
        })
        .function("CFArrayRemoveValueAtIndex", |context: &Context, this: Id, index: u64| {
            splice_array(context, this, Span::at(index, 1), &[])
        });
}

fn define_dictionaries(library: &mut Library) {
    const FAMILY: Family = Family::Dictionary;
    // Each function acts only if the key's presence is as given.
    let setters = [
        ("CFDictionarySetValue", None),
        ("CFDictionaryAddValue", Some(false)),
        ("CFDictionaryReplaceValue", Some(true)),
    ];
    for (name, required_presence) in setters {
        library.function(name, move |context: &Context, this: Id, key: Id, value: Id| {
            check_mutable(context, this, FAMILY)?;
            match required_presence {
                Some(is_present) if contains_member(context, this, key)? != is_present => Ok(()),
                _ => entries::put(context, this, (key, value), false),
            }
        });
    }
    library
        .function(
            "CFDictionaryCreate",
            |context: &Context,
             _: Id,
             keys: Pointer,
             values: Pointer,
             count: u64,
             key_callbacks: Pointer,
             value_callbacks: Pointer| {
                let this = create_table(context, "NSDictionary", key_callbacks, value_callbacks)?;
                let mut pairs = load_objects(context, keys, count)?
                    .into_iter()
                    .zip(load_objects(context, values, count)?);
                pairs.try_for_each(|pair| entries::put(context, this, pair, false)).map(|()| this)
            },
        )
        .function(
            "CFDictionaryCreateMutable",
            |context: &Context, _: Id, _: u64, keys: Pointer, values: Pointer| {
                create_table(context, "NSMutableDictionary", keys, values)
            },
        )
        .function(
            "CFDictionaryGetValueIfPresent",
            |context: &Context, this: Id, key: Id, result: Pointer| {
                let entry = entries::find(context, check(context, this, FAMILY)?, key)?;
                store_objects(context, result, entry.map(|it| Id(it.value)).as_slice())
                    .map(|()| entry.is_some())
            },
        )
        .function(
            "CFDictionaryGetKeysAndValues",
            |context: &Context, this: Id, keys: Pointer, values: Pointer| {
                store_pairs(context, check(context, this, FAMILY)?, values, keys, u64::MAX)
            },
        )
        .function(
            "CFDictionaryApplyFunction",
            |context: &Context, this: Id, function: Pointer, argument: u64| {
                let mut pairs = list_pairs(context, check(context, this, FAMILY)?)?.into_iter();
                pairs.try_for_each(|pair| context.call::<()>(function, (pair, argument)))
            },
        );
    define_lookups(
        library,
        FAMILY,
        ["CFDictionaryGetValue", "CFDictionaryContainsKey", "CFDictionaryRemoveValue"],
    );
}

fn define_sets(library: &mut Library) {
    const FAMILY: Family = Family::Set;
    library
        .function(
            "CFSetCreate",
            |context: &Context, _: Id, values: Pointer, count: u64, callbacks: Pointer| {
                let this = create_table(context, "NSSet", callbacks, Pointer::NULL)?;
                let mut members = load_objects(context, values, count)?.into_iter();
                members
                    .try_for_each(|it| entries::put(context, this, (it, Id::NIL), false))
                    .map(|()| this)
            },
        )
        .function("CFSetCreateMutable", |context: &Context, _: Id, _: u64, callbacks: Pointer| {
            create_table(context, "NSMutableSet", callbacks, Pointer::NULL)
        })
        .function("CFSetGetValues", |context: &Context, this: Id, buffer: Pointer| {
            store_objects(context, buffer, &list_elements(context, check(context, this, FAMILY)?)?)
        })
        .function(
            "CFSetApplyFunction",
            |context: &Context, this: Id, function: Pointer, argument: u64| {
                let mut members =
                    list_elements(context, check(context, this, FAMILY)?)?.into_iter();
                members.try_for_each(|member| context.call::<()>(function, (member, argument)))
            },
        )
        .function("CFSetAddValue", |context: &Context, this: Id, value: Id| {
            entries::put(context, check_mutable(context, this, FAMILY)?, (value, Id::NIL), false)
        })
        .function("CFSetSetValue", |context: &Context, this: Id, value: Id| {
            let old = entries::find(context, check_mutable(context, this, FAMILY)?, value)?;
            let old = entries::detach(context, this, old)?;
            entries::put(context, this, (value, Id::NIL), false)?;
            entries::relinquish(context, this, old.as_slice())
        });
    define_lookups(library, FAMILY, ["CFSetGetValue", "CFSetContainsValue", "CFSetRemoveValue"]);
}

fn define_lookups(
    library: &mut Library,
    family: Family,
    [get, contains, remove]: [&'static str; 3],
) {
    library
        .function(get, move |context: &Context, this: Id, key: Id| {
            look_up(context, check(context, this, family)?, key)
        })
        .function(contains, move |context: &Context, this: Id, key: Id| {
            contains_member(context, check(context, this, family)?, key)
        })
        .function(remove, move |context: &Context, this: Id, key: Id| {
            remove_key(context, check_mutable(context, this, family)?, key)
        });
}

fn check(context: &Context, this: Id, family: Family) -> Run<Id> {
    if this.is_nil() {
        let message = "a Core Foundation function is given a null collection";
        return Err(context.report_fault(FindingKind::NullDereference, message));
    }
    check_family(context, this, family).map(|()| this)
}

fn check_mutable(context: &Context, this: Id, family: Family) -> Run<Id> {
    if get_kind(context, check(context, this, family)?)?.is_mutable {
        return Ok(this);
    }
    let reason = format!("{} is immutable, and a function mutates it", context.get_label(this));
    Err(raise_as(context, FindingKind::MutatedImmutable, "NSInvalidArgumentException", &reason))
}

fn list_array(context: &Context, this: Id, range: Range) -> Run<Vec<Id>> {
    list_range(context, check(context, this, Family::Array)?, range)
}

fn splice_array(context: &Context, this: Id, span: Span, values: &[Id]) -> Run {
    splice_items(context, check_mutable(context, this, Family::Array)?, span, values)
}

fn find_first_index(context: &Context, this: Id, range: Range, value: Id) -> Run<i64> {
    let index = search(context, check(context, this, Family::Array)?, value, Some(range), false)?;
    Ok(if index == NOT_FOUND { -1 } else { index as i64 })
}

pub fn create_array(context: &Context, is_mutable: bool, callbacks: Pointer) -> Run<Id> {
    let this = context.create_library_instance(Family::Array.get_class_name(is_mutable))?;
    set_item_policy(context, this, parse_callbacks(context, callbacks, false)?).map(|()| this)
}

fn create_table(context: &Context, class: &str, keys: Pointer, values: Pointer) -> Run<Id> {
    let policies =
        [parse_callbacks(context, keys, true)?, parse_callbacks(context, values, false)?];
    let this = context.create_library_instance(class)?;
    entries::set_policies(context, this, policies).map(|()| this)
}

fn parse_callbacks(context: &Context, callbacks: Pointer, has_hash: bool) -> Run<Policy> {
    let mut fields = [Pointer::NULL; 6];
    let field_count = if callbacks.is_null() { 0 } else { 5 + u64::from(has_hash) };
    for (field, word) in fields.iter_mut().zip(load_objects(context, callbacks, field_count)?) {
        *field = Pointer(word.0);
    }
    let [_, retain, release, _, equal, hash] = fields;
    let is = |function, name| context.find_function(name) == Some(function);
    let is_counted = (is(retain, RETAIN) || is(retain, COPY)) && is(release, RELEASE);
    let (strength, functions) = match (retain, release) {
        (Pointer::NULL, Pointer::NULL) => (Strength::Unowned, Functions::default()),
        _ if is_counted => (Strength::Strong, Functions::default()),
        _ => (Strength::Manual, Functions { retain, release, ..Functions::default() }),
    };
    let is_standard = is(equal, EQUAL) && (!has_hash || is(hash, HASH));
    let equality =
        if is_standard { Equality::Messages } else { Equality::Callbacks { equal, hash } };
    Ok(Policy {
        strength,
        equality,
        copies: is_counted && is(retain, COPY),
        frees: false,
        functions,
    })
}
