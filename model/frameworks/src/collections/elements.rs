//! Reads any collection. The results are borrowed, unless the collection holds them weakly.

use std::hash::Hash;

use archeck_llvm::{Context, Id, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Items, read_in_step};
use archeck_objc::frames::count_steps;
use archeck_reference::Value;

use super::entries;
use super::family::{
    Family, check_family, get_kind, get_sharing, raise_out_of_range, send_primitive,
};
use super::policy::Policy;
use crate::types::Range;

pub fn read_items<T: Hash>(
    context: &Context,
    this: Id,
    reader: impl FnOnce(&Items) -> T,
) -> Run<T> {
    context.read(this, get_sharing(context, this)?, reader)
}

/// The policy of an array's items, which never changes after initialization.
pub fn get_item_policy(context: &Context, this: Id) -> Policy {
    read_in_step(context.host, context.get_value(this), |policy: &Policy| *policy)
}

pub fn load_item(context: &Context, this: Id, item: Value) -> Run<Id> {
    get_item_policy(context, this).load(context, context.get_id(item).0)
}

pub fn get_count(context: &Context, this: Id) -> Run<u64> {
    let kind = get_kind(context, this)?;
    if kind.is_custom {
        send_primitive(context, this, "count", ())
    } else if kind.family.has_items() {
        read_items(context, this, |items| items.values.len() as u64)
    } else if entries::get_policies(context, this).iter().any(|policy| policy.is_weak()) {
        let add = |count, entry| Ok(count + u64::from(entries::is_live(context, this, entry)?));
        entries::list(context, this)?.into_iter().try_fold(0, add)
    } else {
        entries::read(context, this, |table| table.get_count() as u64)
    }
}

/// The count, and the element at the index that `select` computes from it, in one access.
pub fn find_element(
    context: &Context,
    this: Id,
    select: &dyn Fn(usize) -> usize,
) -> Run<(usize, Option<Id>)> {
    let kind = get_kind(context, this)?;
    if kind.is_custom {
        let count = get_count(context, this)? as usize;
        let index = Some(select(count)).filter(|&index| index < count);
        let element = index.map(|it| send_primitive(context, this, "objectAtIndex:", it as u64));
        Ok((count, element.transpose()?))
    } else if kind.family.has_items() {
        let (count, item) = read_items(context, this, |Items { values, .. }| {
            (values.len(), values.get(select(values.len())).copied())
        })?;
        Ok((count, item.map(|item| load_item(context, this, item)).transpose()?))
    } else {
        entries::read(context, this, |table| {
            (table.get_count(), table.get_at(select(table.get_count())).map(|entry| Id(entry.key)))
        })
    }
}

/// `objectAtIndex:`.
pub fn get_element(context: &Context, this: Id, index: u64) -> Run<Id> {
    if get_kind(context, this)?.is_custom {
        return send_primitive(context, this, "objectAtIndex:", index);
    }
    let (count, element) = find_element(context, this, &|_| index as usize)?;
    let range = Range { location: index, length: 1 };
    element.ok_or_else(|| raise_out_of_range(context, this, range, count))
}

/// The objects that fast enumeration gives: items, members or keys.
pub fn list_elements(context: &Context, this: Id) -> Run<Vec<Id>> {
    let kind = get_kind(context, this)?;
    if kind.is_custom && kind.family.has_indexes() {
        (0..get_count(context, this)?).map(|index| get_element(context, this, index)).collect()
    } else if kind.is_custom {
        drain_enumerator(context, request_enumerator(context, this)?)
    } else if kind.family.has_items() {
        let items = read_items(context, this, |items| items.values.clone())?;
        count_steps(context.host, items.len() as u64)?;
        items.into_iter().map(|item| load_item(context, this, item)).collect()
    } else {
        Ok(list_pairs(context, this)?.into_iter().map(|(key, _)| key).collect())
    }
}

/// The same for an argument, which must be nil or in `family`.
pub fn list_argument(context: &Context, argument: Id, family: Family) -> Run<Vec<Id>> {
    check_family(context, argument, family)?;
    if argument.is_nil() { Ok(Vec::new()) } else { list_elements(context, argument) }
}

pub fn list_range(context: &Context, this: Id, range: Range) -> Run<Vec<Id>> {
    let count = get_count(context, this)? as usize;
    let indexes = range.find_indexes(count);
    let indexes = indexes.ok_or_else(|| raise_out_of_range(context, this, range, count))?;
    count_steps(context.host, range.length)?;
    indexes.map(|index| get_element(context, this, index as u64)).collect()
}

/// Each key with its value. Nil has none.
pub fn list_pairs(context: &Context, this: Id) -> Run<Vec<(Id, Id)>> {
    if this.is_nil() {
        return Ok(Vec::new());
    }
    if get_kind(context, this)?.is_custom {
        let keys = list_elements(context, this)?.into_iter();
        return keys.map(|key| Ok((key, look_up(context, this, key)?))).collect();
    }
    let stored = entries::list(context, this)?.into_iter();
    stored.filter_map(|entry| entries::load(context, this, entry).transpose()).collect()
}

pub fn list_values(context: &Context, this: Id) -> Run<Vec<Id>> {
    Ok(list_pairs(context, this)?.into_iter().map(|(_, value)| value).collect())
}

/// `objectForKey:` for a collection with values, and `member:` for any other table.
pub fn look_up(context: &Context, this: Id, key: Id) -> Run<Id> {
    let kind = get_kind(context, this)?;
    if kind.is_custom && kind.family == Family::OrderedSet {
        let index: u64 = send_primitive(context, this, "indexOfObject:", key)?;
        return Ok(find_element(context, this, &|_| index as usize)?.1.unwrap_or_default());
    }
    if kind.is_custom {
        let selector = if kind.family.has_values() { "objectForKey:" } else { "member:" };
        return send_primitive(context, this, selector, key);
    }
    let Some(entry) = entries::find(context, this, key)? else { return Ok(Id::NIL) };
    let [keys, values] = entries::get_policies(context, this);
    if kind.family.has_values() {
        values.load(context, entry.value)
    } else {
        keys.load(context, entry.key)
    }
}

pub fn contains_member(context: &Context, this: Id, object: Id) -> Run<bool> {
    match this {
        Id::NIL => Ok(false),
        _ if get_kind(context, this)?.is_custom => Ok(!look_up(context, this, object)?.is_nil()),
        _ => Ok(entries::find(context, this, object)?.is_some()),
    }
}

/// A subclass's own enumerator of its members or keys.
pub fn request_enumerator(context: &Context, this: Id) -> Run<Id> {
    let has_values = get_kind(context, this)?.family.has_values();
    send_primitive(context, this, if has_values { "keyEnumerator" } else { "objectEnumerator" }, ())
}

pub fn drain_enumerator(context: &Context, enumerator: Id) -> Run<Vec<Id>> {
    let results = std::iter::repeat_with(|| context.send::<Id>(enumerator, "nextObject", ()));
    results.take_while(|result| !matches!(result, Ok(Id::NIL))).collect()
}

/// Reads a C array of objects.
pub fn load_objects(context: &Context, address: Pointer, count: u64) -> Run<Vec<Id>> {
    (0..count).map(|index| context.load(address.offset(index * 8)).map(Id)).collect()
}

/// Writes one, unless `address` is null.
pub fn store_objects(context: &Context, address: Pointer, objects: &[Id]) -> Run {
    let mut indexed = (0..).zip(objects).filter(|_| !address.is_null());
    indexed.try_for_each(|(index, object)| context.store(address.offset(index * 8), object.0))
}
