//! Lookups and changes of a collection's [`Table`], which call the program's `hash` and `isEqual:`.

use std::hash::Hash;

use archeck_llvm::{Context, Id, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Sharing, Strength, read_in_step};
use archeck_objc::frames::count_steps;
use archeck_objc::memory::reserve_contents;

use super::family::{Family, get_kind, get_sharing, release_on_throw};
use super::policy::Policy;
use super::table::{Entry, Table};
use crate::runtime::notifying_classes::find_notifying_class;

/// A table drops its zeroed weak entries when it grows from a power of two that is at least this.
const MIN_PURGE_COUNT: usize = 16;

pub fn read<T: Hash>(context: &Context, this: Id, reader: impl FnOnce(&Table) -> T) -> Run<T> {
    context.read(this, get_sharing(context, this)?, reader)
}

/// `added` holds the only pointers that are new in the table.
pub fn write<T: Hash>(
    context: &Context,
    this: Id,
    added: Entry,
    writer: impl FnOnce(&mut Table) -> T,
) -> Run<T> {
    let added = [added.key, added.value].map(|word| Pointer(word).into());
    context.write_items(this, get_sharing(context, this)?, &added, writer)
}

pub fn get_policies(context: &Context, this: Id) -> [Policy; 2] {
    read_in_step(context.host, context.get_value(this), |table: &Table| table.policies)
}

pub fn set_policies(context: &Context, this: Id, policies: [Policy; 2]) -> Run {
    context.write(this, Sharing::Immutable, |table: &mut Table| table.policies = policies)
}

/// Every entry, including those with a weak key or value that was zeroed.
pub fn list(context: &Context, this: Id) -> Run<Vec<Entry>> {
    let entries: Vec<_> = read(context, this, |table| table.iter().collect())?;
    count_steps(context.host, entries.len() as u64).map(|()| entries)
}

pub fn is_live(context: &Context, this: Id, entry: Entry) -> Run<bool> {
    let [keys, values] = get_policies(context, this);
    Ok(keys.is_live(context, entry.key)? && values.is_live(context, entry.value)?)
}

/// An entry's key and value at +0, unless either is weak and was zeroed.
pub fn load(context: &Context, this: Id, entry: Entry) -> Run<Option<(Id, Id)>> {
    let [keys, values] = get_policies(context, this);
    let (key, value) = (keys.load(context, entry.key)?, values.load(context, entry.value)?);
    let is_zeroed = (keys.is_weak() && key.is_nil()) || (values.is_weak() && value.is_nil());
    Ok((!is_zeroed).then_some((key, value)))
}

/// The hash of `key`, and the entry whose key equals it.
pub fn probe(context: &Context, this: Id, key: Id) -> Run<(u64, Option<Entry>)> {
    let [keys, _] = get_policies(context, this);
    let hash = keys.compute_hash(context, key)?;
    for entry in read(context, this, |table| table.list_candidates(hash))? {
        if keys.test(context, entry.key, &|stored| keys.are_equal(context, key, stored))? {
            return Ok((hash, Some(entry)));
        }
    }
    Ok((hash, None))
}

pub fn find(context: &Context, this: Id, key: Id) -> Run<Option<Entry>> {
    probe(context, this, key).map(|(_, entry)| entry)
}

/// Adds an entry whose words are already acquired. `index` may be past the end.
pub fn insert(context: &Context, this: Id, index: usize, entry: Entry) -> Run {
    reserve_contents(context.host, size_of::<Entry>() as u64)?;
    let count = write(context, this, entry, |table| {
        table.insert(index, entry);
        table.get_count()
    })?;
    count_steps(context.host, if index < count - 1 { count as u64 } else { 1 })?;
    let has_grown = count > MIN_PURGE_COUNT && (count - 1).is_power_of_two();
    if has_grown && get_policies(context, this).iter().any(|policy| policy.is_weak()) {
        purge(context, this)?;
    }
    Ok(())
}

fn purge(context: &Context, this: Id) -> Run {
    let mut removed = Vec::new();
    for entry in list(context, this)? {
        if !is_live(context, this, entry)? {
            removed.extend(detach(context, this, Some(entry))?);
        }
    }
    relinquish(context, this, &removed)
}

/// Whether `this` is a dictionary with key-value observers.
pub fn is_observed(context: &Context, this: Id) -> Run<bool> {
    Ok(find_notifying_class(context, context.get_class(this)?).is_some()
        && get_kind(context, this)?.family == Family::Dictionary)
}

/// Runs `change`, and notifies the observers of `key` if `this` is a dictionary.
fn change_entry(context: &Context, this: Id, key: Id, change: &dyn Fn() -> Run) -> Run {
    if !is_observed(context, this)? {
        return change();
    }
    if get_policies(context, this).iter().any(|it| it.strength != Strength::Strong) {
        return Err(context.report_unsupported("observing a dictionary with custom callbacks"));
    }
    if !context.is_kind_of(key, context.get_library_class("NSString"))? {
        return change();
    }
    // The entry that `change` removes may be the only owner of `key`.
    context.retain(key)?;
    let notify = |selector| context.send::<()>(this, selector, key);
    let result = notify("willChangeValueForKey:")
        .and_then(|()| change())
        .and_then(|()| notify("didChangeValueForKey:"));
    release_on_throw(context, &[key], result)?;
    context.release(key)
}

/// Adds an entry or replaces its value. An existing key stays, and a new one is copied if `copies_key`.
pub fn put(context: &Context, this: Id, pair: (Id, Id), copies_key: bool) -> Run {
    change_entry(context, this, pair.0, &|| store_pair(context, this, pair, copies_key))
}

fn store_pair(context: &Context, this: Id, (key, value): (Id, Id), copies_key: bool) -> Run {
    let [keys, values] = get_policies(context, this);
    let (hash, existing) = probe(context, this, key)?;
    let Some(existing) = existing else {
        let key = Policy { copies: keys.copies || copies_key, ..keys }.acquire(context, key)?;
        let owned = (keys.strength == Strength::Strong).then_some(Id(key));
        let value = release_on_throw(context, owned.as_slice(), values.acquire(context, value))?;
        let entry = Entry { hash, key, value, weight: 1 };
        return insert(context, this, usize::MAX, entry);
    };
    let entry = Entry { value: values.acquire(context, value)?, ..existing };
    let old = write(context, this, entry, |table| table.replace(entry))?;
    values.relinquish(context, old.unwrap_or(entry).value)
}

/// Removes an entry without relinquishing its words. It is a write even if there is none.
pub fn detach(context: &Context, this: Id, entry: Option<Entry>) -> Run<Option<Entry>> {
    write(context, this, Entry::default(), |table| table.remove(entry?))
}

pub fn relinquish(context: &Context, this: Id, entries: &[Entry]) -> Run {
    let [keys, values] = get_policies(context, this);
    entries.iter().try_for_each(|entry| {
        keys.relinquish(context, entry.key)?;
        values.relinquish(context, entry.value)
    })
}

pub fn remove(context: &Context, this: Id, key: Id) -> Run {
    change_entry(context, this, key, &|| {
        let removed = detach(context, this, find(context, this, key)?)?;
        relinquish(context, this, removed.as_slice())
    })
}

pub fn remove_all(context: &Context, this: Id) -> Run {
    relinquish(context, this, &write(context, this, Entry::default(), Table::take_entries)?)
}

/// Gives a new, empty collection the policies and the entries of `source`.
pub fn copy_table(context: &Context, this: Id, source: Id) -> Run {
    let policies = get_policies(context, source);
    let [keys, values] = policies.map(Policy::without_copying);
    set_policies(context, this, policies)?;
    for entry in list(context, source)? {
        if let Some((key, value)) = load(context, source, entry)? {
            let (key, value) = (keys.acquire(context, key)?, values.acquire(context, value)?);
            insert(context, this, usize::MAX, Entry { key, value, ..entry })?;
        }
    }
    Ok(())
}
