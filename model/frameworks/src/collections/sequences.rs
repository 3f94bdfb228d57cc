//! The methods that read arrays and ordered sets.

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Library, Pointer};
use archeck_objc::Run;

use super::blocks::{Goal, Iteration};
use super::elements::{
    find_element, get_count, get_element, get_item_policy, list_argument, list_elements,
    list_range, store_objects,
};
use super::entries;
use super::equality::find_position;
use super::family::{Family, get_kind, send_primitive};
use super::index_sets::{list_indexes, return_matches};
use super::mutation::return_array;
use super::policy::{Equality, Policy};
use crate::types::{NOT_FOUND, Range};

pub fn define(library: &mut Library) {
    for name in ["NSArray", "NSOrderedSet"] {
        let mut class = library.category(name);
        class
            .method("objectAtIndex:", get_element)
            .method("objectAtIndexedSubscript:", get_element)
            .method("firstObject", |context: &Context, this: Id| {
                Ok(find_element(context, this, &|_| 0)?.1.unwrap_or_default())
            })
            .method("lastObject", |context: &Context, this: Id| {
                Ok(find_element(context, this, &|count| count.wrapping_sub(1))?
                    .1
                    .unwrap_or_default())
            })
            .method("objectsAtIndexes:", |context: &Context, this: Id, indexes: Id| {
                return_array(context, &list_at_indexes(context, this, indexes)?)
            })
            .method(
                "getObjects:range:",
                |context: &Context, this: Id, buffer: Pointer, range: Range| {
                    store_objects(context, buffer, &list_range(context, this, range)?)
                },
            )
            .method("indexOfObject:", find_index)
            .method("containsObject:", |context: &Context, this: Id, object: Id| {
                Ok(find_index(context, this, object)? != NOT_FOUND)
            });
        define_iterations(&mut class);
    }
    library
        .category("NSArray")
        .method(
            "indexOfObject:inRange:",
            |context: &Context, this: Id, object: Id, range: Range| {
                search(context, this, object, Some(range), false)
            },
        )
        .method("indexOfObjectIdenticalTo:", |context: &Context, this: Id, object: Id| {
            search(context, this, object, None, true)
        })
        .method(
            "indexOfObjectIdenticalTo:inRange:",
            |context: &Context, this: Id, object: Id, range: Range| {
                search(context, this, object, Some(range), true)
            },
        )
        .method("arrayByAddingObject:", |context: &Context, this: Id, object: Id| {
            return_array(context, &[list_elements(context, this)?, vec![object]].concat())
        })
        .method("arrayByAddingObjectsFromArray:", |context: &Context, this: Id, other: Id| {
            let added = list_argument(context, other, Family::Array)?;
            return_array(context, &[list_elements(context, this)?, added].concat())
        })
        .method("subarrayWithRange:", |context: &Context, this: Id, range: Range| {
            return_array(context, &list_range(context, this, range)?)
        })
        .method("firstObjectCommonWithArray:", |context: &Context, this: Id, other: Id| {
            let elements = list_elements(context, this)?;
            let index =
                find_position(&elements, true, |it| context.send(other, "containsObject:", it))?;
            Ok(index.map_or(Id::NIL, |index| elements[index]))
        });
}

fn define_iterations(class: &mut ClassBuilder) {
    let families = [
        (
            Goal::Visit,
            [
                "enumerateObjectsUsingBlock:",
                "enumerateObjectsWithOptions:usingBlock:",
                "enumerateObjectsAtIndexes:options:usingBlock:",
            ],
        ),
        (
            Goal::FindFirst,
            [
                "indexOfObjectPassingTest:",
                "indexOfObjectWithOptions:passingTest:",
                "indexOfObjectAtIndexes:options:passingTest:",
            ],
        ),
        (
            Goal::FindAll,
            [
                "indexesOfObjectsPassingTest:",
                "indexesOfObjectsWithOptions:passingTest:",
                "indexesOfObjectsAtIndexes:options:passingTest:",
            ],
        ),
    ];
    for (goal, [plain, with_options, at_indexes]) in families {
        class
            .method(plain, move |context: &Context, this: Id, block: Id| {
                iterate(context, this, None, Iteration { block, options: 0, goal })
            })
            .method(with_options, move |context: &Context, this: Id, options: u64, block: Id| {
                iterate(context, this, None, Iteration { block, options, goal })
            })
            .method(
                at_indexes,
                move |context: &Context, this: Id, indexes: Id, options: u64, block: Id| {
                    let indexes = list_indexes(context, indexes, this, get_count(context, this)?)?;
                    iterate(context, this, Some(indexes), Iteration { block, options, goal })
                },
            );
    }
}

/// Gives an index or an index set, as the goal requires. The block may mutate the collection.
fn iterate(
    context: &Context,
    this: Id,
    indexes: Option<Vec<u64>>,
    iteration: Iteration,
) -> Run<u64> {
    let count =
        indexes.as_ref().map_or_else(|| get_count(context, this), |it| Ok(it.len() as u64))?;
    let matches = iteration.run(context, count, &|position| {
        let index = indexes.as_ref().map_or(position, |it| it[position as usize]);
        Ok(find_element(context, this, &|_| index as usize)?.1.map(|it| (it, index).into_words()))
    })?;
    return_matches(context, iteration.goal, matches.iter().map(|arguments| arguments[1]).collect())
}

pub fn list_at_indexes(context: &Context, this: Id, indexes: Id) -> Run<Vec<Id>> {
    let indexes = list_indexes(context, indexes, this, get_count(context, this)?)?;
    indexes.into_iter().map(|index| get_element(context, this, index)).collect()
}

/// `indexOfObject:`.
pub fn find_index(context: &Context, this: Id, object: Id) -> Run<u64> {
    match get_kind(context, this)? {
        kind if kind.family.has_items() => search(context, this, object, None, false),
        kind if kind.is_custom => send_primitive(context, this, "indexOfObject:", object),
        _ => {
            let Some(entry) = entries::find(context, this, object)? else { return Ok(NOT_FOUND) };
            entries::read(context, this, |table| {
                table.find_index(entry).map_or(NOT_FOUND, |it| it as u64)
            })
        }
    }
}

/// The policy that compares an array's items, and the items in `range` with the index of the first.
pub fn prepare_search(
    context: &Context,
    this: Id,
    range: Option<Range>,
    by_identity: bool,
) -> Run<(Policy, u64, Vec<Id>)> {
    let mut policy = get_item_policy(context, this);
    if by_identity {
        policy.equality = Equality::Identity;
    }
    Ok(match range {
        Some(range) => (policy, range.location, list_range(context, this, range)?),
        None => (policy, 0, list_elements(context, this)?),
    })
}

pub fn search(
    context: &Context,
    this: Id,
    object: Id,
    range: Option<Range>,
    by_identity: bool,
) -> Run<u64> {
    let (policy, start, elements) = prepare_search(context, this, range, by_identity)?;
    let index =
        find_position(&elements, true, |element| policy.are_equal(context, object, element))?;
    Ok(index.map_or(NOT_FOUND, |index| start + index as u64))
}
