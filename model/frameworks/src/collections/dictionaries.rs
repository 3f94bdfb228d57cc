//! `NSDictionary` and `NSMutableDictionary`.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;

use super::blocks::{Goal, Iteration};
use super::elements::{
    list_argument, list_elements, list_pairs, list_values, look_up, store_objects,
};
use super::entries::{get_policies, is_observed};
use super::family::{Family, check_family, require_object, send_to_root};
use super::mutation::{
    put_pairs, remove_all, remove_key, remove_keys, return_array, return_collection, with_retained,
};
use crate::text::{read_text, return_string};

pub fn define(library: &mut Library) {
    library
        .category("NSDictionary")
        .method("objectForKey:", look_up)
        .method("objectForKeyedSubscript:", look_up)
        .method("valueForKey:", |context: &Context, this: Id, key: Id| {
            find_operator_value(context, key)?.map_or_else(|| look_up(context, this, key), Ok)
        })
        .method("allKeys", |context: &Context, this: Id| {
            return_array(context, &list_elements(context, this)?)
        })
        .method("allValues", |context: &Context, this: Id| {
            return_array(context, &list_values(context, this)?)
        })
        .method("allKeysForObject:", |context: &Context, this: Id, object: Id| {
            let ([_, values], mut keys) = (get_policies(context, this), Vec::new());
            for (key, value) in list_pairs(context, this)? {
                keys.extend(values.are_equal(context, object, value)?.then_some(key));
            }
            return_array(context, &keys)
        })
        .method(
            "objectsForKeys:notFoundMarker:",
            |context: &Context, this: Id, keys: Id, marker: Id| {
                let find = |key| {
                    look_up(context, this, key).map(|it| if it.is_nil() { marker } else { it })
                };
                let values = list_argument(context, keys, Family::Array)?.into_iter().map(find);
                return_array(context, &values.collect::<Run<Vec<_>>>()?)
            },
        )
        .method("getObjects:andKeys:count:", store_pairs)
        .method(
            "getObjects:andKeys:",
            |context: &Context, this: Id, values: Pointer, keys: Pointer| {
                store_pairs(context, this, values, keys, u64::MAX)
            },
        )
        .method("enumerateKeysAndObjectsUsingBlock:", |context: &Context, this: Id, block: Id| {
            visit_entries(context, this, 0, block)
        })
        .method("enumerateKeysAndObjectsWithOptions:usingBlock:", visit_entries)
        .method("keysOfEntriesPassingTest:", |context: &Context, this: Id, block: Id| {
            filter_entries(context, this, 0, block)
        })
        .method("keysOfEntriesWithOptions:passingTest:", filter_entries);
    library
        .category("NSMutableDictionary")
        .method("setObject:forKey:", |context: &Context, this: Id, value: Id, key: Id| {
            put_pairs(context, this, &[(key, value)])
        })
        .method("setObject:forKeyedSubscript:", set_or_remove)
        .method("setValue:forKey:", set_or_remove)
        .method("removeObjectForKey:", |context: &Context, this: Id, key: Id| {
            set_or_remove(context, this, Id::NIL, key)
        })
        .method("removeObjectsForKeys:", |context: &Context, this: Id, keys: Id| {
            remove_keys(context, this, &list_argument(context, keys, Family::Array)?)
        })
        .method("removeAllObjects", remove_all)
        .method("addEntriesFromDictionary:", |context: &Context, this: Id, other: Id| {
            check_family(context, other, Family::Dictionary)?;
            put_pairs(context, this, &list_pairs(context, other)?)
        })
        .method("setDictionary:", |context: &Context, this: Id, other: Id| {
            check_family(context, other, Family::Dictionary)?;
            if is_observed(context, this)? {
                return Err(
                    context.report_unsupported("`setDictionary:` of an observed dictionary")
                );
            }
            let pairs = list_pairs(context, other)?;
            let objects: Vec<_> = pairs.iter().flat_map(|&(key, value)| [key, value]).collect();
            with_retained(context, &objects, &|| {
                remove_all(context, this)?;
                put_pairs(context, this, &pairs)
            })
        });
}

/// In `valueForKey:`, a key that starts with `@` names a property of the collection itself.
pub fn find_operator_value(context: &Context, key: Id) -> Run<Option<Id>> {
    let is_string = context.is_kind_of(key, context.get_library_class("NSString"))?;
    let text = if is_string { read_text(context, key)? } else { String::new() };
    text.strip_prefix('@')
        .map(|name| send_to_root(context, return_string(context, name)?))
        .transpose()
}

fn set_or_remove(context: &Context, this: Id, value: Id, key: Id) -> Run {
    match value {
        Id::NIL => remove_key(context, this, require_object(context, key, "key")?),
        _ => put_pairs(context, this, &[(key, value)]),
    }
}

pub fn store_pairs(context: &Context, this: Id, values: Pointer, keys: Pointer, limit: u64) -> Run {
    let lists: (Vec<_>, Vec<_>) =
        list_pairs(context, this)?.into_iter().take(limit as usize).unzip();
    store_objects(context, keys, &lists.0)?;
    store_objects(context, values, &lists.1)
}

pub fn visit_entries(context: &Context, this: Id, options: u64, block: Id) -> Run {
    Iteration { block, options, goal: Goal::Visit }.run_on_entries(context, this).map(drop)
}

pub fn filter_entries(context: &Context, this: Id, options: u64, block: Id) -> Run<Id> {
    let keys = Iteration { block, options, goal: Goal::FindAll }.run_on_entries(context, this)?;
    return_collection(context, Family::Set, &keys)
}
