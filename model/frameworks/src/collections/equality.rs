//! `isEqual:` and `hash` for collections.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;

use super::elements::{
    contains_member, get_count, get_item_policy, list_elements, list_pairs, look_up,
};
use super::entries;
use super::family::{Family, check_family, find_kind, get_kind};

pub fn define(library: &mut Library) {
    let comparisons = [
        (Family::Array, Some("isEqualToArray:")),
        (Family::OrderedSet, Some("isEqualToOrderedSet:")),
        (Family::Set, Some("isEqualToSet:")),
        (Family::Dictionary, Some("isEqualToDictionary:")),
        (Family::HashTable, Some("isEqualToHashTable:")),
        (Family::MapTable, None),
    ];
    for (family, selector) in comparisons {
        let mut class = library.category(family.get_class_name(false));
        class.method("hash", get_count).method("isEqual:", are_equal);
        if let Some(selector) = selector {
            class.method(selector, move |context: &Context, this: Id, other: Id| {
                check_family(context, other, family)?;
                are_equal(context, this, other)
            });
        }
    }
}

/// The index of the first of `objects` for which `test` gives `expected`.
pub fn find_position<T: Copy>(
    objects: &[T],
    expected: bool,
    test: impl Fn(T) -> Run<bool>,
) -> Run<Option<usize>> {
    for (index, &object) in objects.iter().enumerate() {
        if test(object)? == expected {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn are_equal(context: &Context, this: Id, other: Id) -> Run<bool> {
    let kind = get_kind(context, this)?;
    let Some(other_kind) = find_kind(context, other)?.filter(|it| it.family == kind.family) else {
        return Ok(false);
    };
    if this == other || get_count(context, this)? != get_count(context, other)? {
        return Ok(this == other);
    }
    let difference = if kind.family.has_indexes() {
        let (policy, elements) = (get_item_policy(context, this), list_elements(context, this)?);
        let pairs: Vec<_> = elements.into_iter().zip(list_elements(context, other)?).collect();
        find_position(&pairs, false, |(first, second)| policy.are_equal(context, first, second))
    } else if kind.family.has_values() {
        let [_, values] = entries::get_policies(context, this);
        find_position(&list_pairs(context, this)?, false, |(key, value)| {
            let other_value = look_up(context, other, key)?;
            Ok(other_value.is_nil() == value.is_nil()
                && values.are_equal(context, value, other_value)?)
        })
    } else if kind.is_counted && other_kind.is_counted {
        find_position(&entries::list(context, this)?, false, |entry| {
            let found = entries::find(context, other, Id(entry.key))?;
            Ok(found.is_some_and(|it| it.weight == entry.weight))
        })
    } else {
        find_position(&list_elements(context, this)?, false, |it| {
            contains_member(context, other, it)
        })
    };
    Ok(difference?.is_none())
}
