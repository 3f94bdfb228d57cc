//! The methods that change arrays and ordered sets.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;

use super::elements::{get_count, get_element, list_argument, list_elements, list_range};
use super::family::{Family, check_family, get_kind};
use super::index_sets::list_indexes;
use super::mutation::{Span, splice, with_retained};
use super::sequences::{find_index, list_at_indexes, prepare_search};
use crate::exceptions::raise_invalid_argument;
use crate::types::{NOT_FOUND, Range};

pub fn define(library: &mut Library) {
    for name in ["NSMutableArray", "NSMutableOrderedSet"] {
        library
            .category(name)
            .method(
                "insertObject:atIndex:",
                |context: &Context, this: Id, object: Id, index: u64| {
                    splice(context, this, Span::at(index, 0), &[object])
                },
            )
            .method("insertObjects:atIndexes:", insert_at_indexes)
            .method("replaceObjectAtIndex:withObject:", replace_element)
            .method(
                "replaceObjectsAtIndexes:withObjects:",
                |context: &Context, this: Id, indexes: Id, objects: Id| {
                    let pairs = pair_with_indexes(context, this, objects, indexes, false)?;
                    pairs
                        .into_iter()
                        .try_for_each(|(index, it)| replace_element(context, this, index, it))
                },
            )
            .method("setObject:atIndexedSubscript:", set_element)
            .method("exchangeObjectAtIndex:withObjectAtIndex:", exchange_elements)
            .method("removeObjectAtIndex:", remove_at_index)
            .method("removeObjectsAtIndexes:", remove_at_indexes)
            .method("removeObjectsInRange:", |context: &Context, this: Id, range: Range| {
                splice(context, this, Span::Range(range), &[])
            })
            .method("removeObject:", remove_object)
            .method("removeObjectsInArray:", |context: &Context, this: Id, array: Id| {
                let objects = list_argument(context, array, Family::Array)?;
                with_retained(context, &objects, &|| {
                    objects.iter().try_for_each(|&it| remove_object(context, this, it))
                })
            });
    }
    library.category("NSMutableOrderedSet").method("setObject:atIndex:", set_element).method(
        "moveObjectsAtIndexes:toIndex:",
        |context: &Context, this: Id, indexes: Id, index: u64| {
            let objects = list_at_indexes(context, this, indexes)?;
            with_retained(context, &objects, &|| {
                remove_at_indexes(context, this, indexes)?;
                splice(context, this, Span::at(index, 0), &objects)
            })
        },
    );
    library
        .category("NSMutableArray")
        .method("removeLastObject", |context: &Context, this: Id| {
            splice(context, this, Span::Last, &[])
        })
        .method("setArray:", |context: &Context, this: Id, array: Id| {
            splice(context, this, Span::All, &list_argument(context, array, Family::Array)?)
        })
        .method(
            "replaceObjectsInRange:withObjectsFromArray:",
            |context: &Context, this: Id, range: Range, array: Id| {
                splice(
                    context,
                    this,
                    Span::Range(range),
                    &list_argument(context, array, Family::Array)?,
                )
            },
        )
        .method(
            "replaceObjectsInRange:withObjectsFromArray:range:",
            |context: &Context, this: Id, range: Range, array: Id, source: Range| {
                check_family(context, array, Family::Array)?;
                splice(context, this, Span::Range(range), &list_range(context, array, source)?)
            },
        )
        .method("removeObject:inRange:", |context: &Context, this: Id, object: Id, range: Range| {
            remove_matches(context, this, object, Some(range), false)
        })
        .method("removeObjectIdenticalTo:", |context: &Context, this: Id, object: Id| {
            remove_matches(context, this, object, None, true)
        })
        .method(
            "removeObjectIdenticalTo:inRange:",
            |context: &Context, this: Id, object: Id, range: Range| {
                remove_matches(context, this, object, Some(range), true)
            },
        );
}

fn replace_element(context: &Context, this: Id, index: u64, object: Id) -> Run {
    let is_ordered_set = get_kind(context, this)?.family == Family::OrderedSet;
    if is_ordered_set && ![index, NOT_FOUND].contains(&find_index(context, this, object)?) {
        return get_element(context, this, index).map(drop);
    }
    splice(context, this, Span::at(index, 1), &[object])
}

fn set_element(context: &Context, this: Id, object: Id, index: u64) -> Run {
    match index == get_count(context, this)? {
        true => splice(context, this, Span::End, &[object]),
        false => replace_element(context, this, index, object),
    }
}

fn exchange_elements(context: &Context, this: Id, first: u64, second: u64) -> Run {
    let objects = [get_element(context, this, first)?, get_element(context, this, second)?];
    if get_kind(context, this)?.family == Family::OrderedSet {
        let mut elements = list_elements(context, this)?;
        if (first.max(second) as usize) < elements.len() {
            elements.swap(first as usize, second as usize);
        }
        return splice(context, this, Span::All, &elements);
    }
    with_retained(context, &objects, &|| {
        replace_element(context, this, first, objects[1])?;
        replace_element(context, this, second, objects[0])
    })
}

/// Each index with its object. An insertion's indexes may be past the current end.
fn pair_with_indexes(
    context: &Context,
    this: Id,
    array: Id,
    indexes: Id,
    inserts: bool,
) -> Run<Vec<(u64, Id)>> {
    let objects = list_argument(context, array, Family::Array)?;
    let limit =
        get_count(context, this)?.saturating_add(if inserts { objects.len() as u64 } else { 0 });
    let indexes = list_indexes(context, indexes, this, limit)?;
    if indexes.len() != objects.len() {
        let reason = format!("{} objects are given for {} indexes", objects.len(), indexes.len());
        return Err(raise_invalid_argument(context, &reason));
    }
    Ok(indexes.into_iter().zip(objects).collect())
}

fn insert_at_indexes(context: &Context, this: Id, array: Id, indexes: Id) -> Run {
    let mut pairs = pair_with_indexes(context, this, array, indexes, true)?.into_iter();
    pairs.try_for_each(|(index, object)| splice(context, this, Span::at(index, 0), &[object]))
}

pub fn remove_at_index(context: &Context, this: Id, index: u64) -> Run {
    splice(context, this, Span::at(index, 1), &[])
}

fn remove_at_indexes(context: &Context, this: Id, indexes: Id) -> Run {
    let indexes = list_indexes(context, indexes, this, get_count(context, this)?)?;
    indexes.into_iter().rev().try_for_each(|index| remove_at_index(context, this, index))
}

fn remove_object(context: &Context, this: Id, object: Id) -> Run {
    if get_kind(context, this)?.family.has_items() {
        return remove_matches(context, this, object, None, false);
    }
    match find_index(context, this, object)? {
        NOT_FOUND => Ok(()),
        index => remove_at_index(context, this, index),
    }
}

/// It compares before it removes, because the array may be the only owner of `object`.
fn remove_matches(
    context: &Context,
    this: Id,
    object: Id,
    range: Option<Range>,
    by_identity: bool,
) -> Run {
    let (policy, start, elements) = prepare_search(context, this, range, by_identity)?;
    let (mut indexes, mut matches) = (Vec::new(), Vec::new());
    for (index, element) in (start..).zip(elements) {
        if policy.are_equal(context, object, element)? {
            indexes.push(index);
            matches.push(element);
        }
    }
    // A `dealloc` between two removals could change the indexes.
    let defers_release = matches.len() > 1 && policy == Default::default();
    with_retained(context, if defers_release { &matches } else { &[] }, &|| {
        indexes.iter().rev().try_for_each(|&index| remove_at_index(context, this, index))
    })
}
