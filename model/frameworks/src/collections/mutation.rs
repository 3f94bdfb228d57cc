//! Creates and changes any collection.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Items, Referent, Sharing, Strength};
use archeck_objc::memory::reserve_contents;
use archeck_reference::Value;

use super::elements::{get_count, get_item_policy, list_elements, list_pairs};
use super::entries;
use super::family::{
    Family, get_kind, get_sharing, raise_out_of_range, release_on_throw, require_object,
    send_primitive, send_to_root,
};
use super::policy::Policy;
use super::table::Entry;
use crate::types::Range;

pub const EMPTY_ARRAY: &str = "the empty array";
pub const EMPTY_DICTIONARY: &str = "the empty dictionary";

/// The elements that a splice replaces. It is resolved in the access that changes them.
#[derive(Clone, Copy)]
pub enum Span {
    Range(Range),
    All,
    /// No element, after the last.
    End,
    /// The last element, if there is one.
    Last,
}

impl Span {
    pub fn at(location: u64, length: u64) -> Self {
        Self::Range(Range { location, length })
    }

    fn resolve(self, count: usize) -> Range {
        let count = count as u64;
        match self {
            Self::Range(range) => range,
            Self::All => Range { location: 0, length: count },
            Self::End => Range { location: count, length: 0 },
            Self::Last => Range { location: count.saturating_sub(1), length: count.min(1) },
        }
    }
}

pub fn define(library: &mut Library) {
    for name in ["NSArray", "NSDictionary", "NSSet", "NSPointerArray", "NSHashTable", "NSMapTable"]
    {
        library.category(name).method("dealloc", |context: &Context, this: Id| {
            if get_item_policy(context, this).needs_cleanup() {
                splice_items(context, this, Span::All, &[])?;
            } else if entries::get_policies(context, this).into_iter().any(Policy::needs_cleanup) {
                entries::remove_all(context, this)?;
            }
            send_to_root::<()>(context, ())
        });
    }
}

pub fn set_item_policy(context: &Context, this: Id, policy: Policy) -> Run {
    context.write(this, Sharing::Immutable, |stored: &mut Policy| *stored = policy)?;
    context.write(this, Sharing::Immutable, |items: &mut Items| items.strength = policy.strength)
}

/// Replaces a span of an array or an ordered set with `objects`, none of which may be nil.
pub fn splice(context: &Context, this: Id, span: Span, objects: &[Id]) -> Run {
    objects.iter().try_for_each(|&object| require_object(context, object, "object").map(drop))?;
    let kind = get_kind(context, this)?;
    if kind.family.has_items() && !kind.is_custom {
        return splice_items(context, this, span, objects);
    }
    let count = get_count(context, this)? as usize;
    let range = span.resolve(count);
    let indexes = range.find_indexes(count);
    let indexes = indexes.ok_or_else(|| raise_out_of_range(context, this, range, count))?;
    with_retained(context, if indexes.is_empty() { &[] } else { objects }, &|| match kind.is_custom
    {
        true => splice_with_primitives(context, this, indexes.clone(), objects),
        false => splice_table(context, this, indexes.clone(), objects),
    })
}

/// Keeps `objects` alive during `body`, which may remove them from their only owner.
pub fn with_retained(context: &Context, objects: &[Id], body: &dyn Fn() -> Run) -> Run {
    objects.iter().try_for_each(|&object| context.retain(object).map(drop))?;
    release_on_throw(context, objects, body())?;
    objects.iter().try_for_each(|&object| context.release(object))
}

type Indexes = std::ops::Range<usize>;

fn splice_with_primitives(context: &Context, this: Id, indexes: Indexes, objects: &[Id]) -> Run {
    for index in indexes.clone().rev() {
        send_primitive::<()>(context, this, "removeObjectAtIndex:", index as u64)?;
    }
    (indexes.start as u64..).zip(objects).try_for_each(|(index, &object)| {
        send_primitive(context, this, "insertObject:atIndex:", (object, index))
    })
}

fn splice_table(context: &Context, this: Id, indexes: Indexes, objects: &[Id]) -> Run {
    let mut index = indexes.start;
    let removed: Vec<_> = entries::write(context, this, Entry::default(), |table| {
        let selected: Vec<_> = match indexes.len() {
            1 => table.get_at(indexes.start).into_iter().collect(),
            length => table.iter().skip(indexes.start).take(length).collect(),
        };
        selected.into_iter().filter_map(|entry| table.remove(entry)).collect()
    })?;
    for &object in objects {
        if let (hash, None) = entries::probe(context, this, object)? {
            let entry = Entry { hash, key: context.retain(object)?.0, value: 0, weight: 1 };
            entries::insert(context, this, index, entry)?;
            index += 1;
        }
    }
    entries::relinquish(context, this, &removed)
}

/// Splices the storage of an array, which may hold null pointers.
pub fn splice_items(context: &Context, this: Id, span: Span, objects: &[Id]) -> Run {
    splice_with_policy(context, this, get_item_policy(context, this), span, objects)
}

fn splice_with_policy(
    context: &Context,
    this: Id,
    policy: Policy,
    span: Span,
    objects: &[Id],
) -> Run {
    reserve_contents(context.host, size_of_val(objects) as u64)?;
    let acquire = |&object| {
        policy.acquire(context, object).map(|word| match policy.strength {
            Strength::Strong => context.get_value(Id(word)),
            _ => Value::Bits(word),
        })
    };
    let added = objects.iter().map(acquire).collect::<Run<Vec<_>>>()?;
    let referents: Vec<Referent> =
        added.iter().map(|&it| Pointer(context.get_id(it).0).into()).collect();
    let sharing = get_sharing(context, this)?;
    let (count, removed) =
        context.write_items(this, sharing, &referents, |items: &mut Items| {
            let count = items.values.len();
            (count, span.resolve(count).find_indexes(count).map(|it| items.splice(it, &added)))
        })?;
    for &item in removed.as_ref().unwrap_or(&added) {
        policy.relinquish(context, context.get_id(item).0)?;
    }
    removed.map(drop).ok_or_else(|| raise_out_of_range(context, this, span.resolve(count), count))
}

/// `addObject:`, for each of `objects`.
pub fn add_elements(context: &Context, this: Id, objects: &[Id]) -> Run {
    let kind = get_kind(context, this)?;
    if kind.family.has_indexes() {
        return splice(context, this, Span::End, objects);
    }
    objects.iter().try_for_each(|&object| {
        require_object(context, object, "object")?;
        if kind.is_custom {
            send_primitive(context, this, "addObject:", object)
        } else if kind.is_counted && adjust_count(context, this, object, 1)? {
            Ok(())
        } else {
            entries::put(context, this, (object, Id::NIL), false)
        }
    })
}

/// Changes a counted set's count of `object`, and returns true, if it is and stays above 0.
fn adjust_count(context: &Context, this: Id, object: Id, delta: i64) -> Run<bool> {
    let entry = entries::find(context, this, object)?;
    let entry = entry.map(|it| Entry { weight: it.weight.saturating_add_signed(delta), ..it });
    let Some(entry) = entry.filter(|entry| entry.weight > 0) else { return Ok(false) };
    entries::write(context, this, entry, |table| table.replace(entry).is_some())
}

/// `removeObject:` or `removeObjectForKey:`, for a collection that is hashed.
pub fn remove_key(context: &Context, this: Id, key: Id) -> Run {
    let kind = get_kind(context, this)?;
    if kind.is_custom {
        let selector =
            if kind.family.has_values() { "removeObjectForKey:" } else { "removeObject:" };
        send_primitive(context, this, selector, key)
    } else if kind.is_counted && adjust_count(context, this, key, -1)? {
        Ok(())
    } else {
        entries::remove(context, this, key)
    }
}

pub fn remove_keys(context: &Context, this: Id, keys: &[Id]) -> Run {
    with_retained(context, keys, &|| {
        keys.iter().try_for_each(|&key| remove_key(context, this, key))
    })
}

pub fn remove_all(context: &Context, this: Id) -> Run {
    match get_kind(context, this)? {
        kind if kind.family.has_indexes() => splice(context, this, Span::All, &[]),
        kind if kind.is_custom || entries::is_observed(context, this)? => {
            remove_keys(context, this, &list_elements(context, this)?)
        }
        _ => entries::remove_all(context, this),
    }
}

/// A dictionary's `setObject:forKey:`, for each key and value.
pub fn put_pairs(context: &Context, this: Id, pairs: &[(Id, Id)]) -> Run {
    pairs.iter().try_for_each(|&(key, value)| {
        require_object(context, value, "object")?;
        require_object(context, key, "key")?;
        match get_kind(context, this)?.is_custom {
            true => send_primitive(context, this, "setObject:forKey:", (value, key)),
            false => entries::put(context, this, (key, value), true),
        }
    })
}

/// Ends an initializer. It consumes `this`, and replaces an empty immutable array or dictionary with
/// the singleton. `fill` adds the elements, and returns whether there are none.
pub fn initialize(context: &Context, this: Id, fill: &dyn Fn() -> Run<bool>) -> Run<Id> {
    // A subclass has no storage, and its own initializer has not run.
    get_sharing(context, this)?;
    let is_empty = release_on_throw(context, &[this], fill())?;
    let kind = get_kind(context, this)?;
    let singleton = match kind.family {
        _ if kind.is_mutable || !is_empty => return Ok(this),
        Family::Array => EMPTY_ARRAY,
        Family::Dictionary => EMPTY_DICTIONARY,
        _ => return Ok(this),
    };
    context.release(this).map(|()| context.get_singleton(singleton))
}

/// An autoreleased immutable collection.
pub fn return_collection(context: &Context, family: Family, objects: &[Id]) -> Run<Id> {
    if family == Family::Array && objects.is_empty() {
        return Ok(context.get_singleton(EMPTY_ARRAY));
    }
    let this = context.create_library_instance(family.get_class_name(false))?;
    release_on_throw(context, &[this], add_elements(context, this, objects))?;
    context.autorelease(this)
}

pub fn return_array(context: &Context, objects: &[Id]) -> Run<Id> {
    return_collection(context, Family::Array, objects)
}

/// A +1 copy with the same policies.
pub fn copy_collection(context: &Context, source: Id, is_mutable: bool) -> Run<Id> {
    let kind = get_kind(context, source)?;
    if !is_mutable && !kind.is_mutable && !kind.is_custom {
        return context.retain(source);
    }
    let class =
        if kind.is_counted { "NSCountedSet" } else { kind.family.get_class_name(is_mutable) };
    let this = context.create_library_instance(class)?;
    initialize(context, this, &|| {
        if kind.family.has_items() {
            let (policy, objects) =
                (get_item_policy(context, source), list_elements(context, source)?);
            set_item_policy(context, this, policy)?;
            splice_with_policy(context, this, policy.without_copying(), Span::End, &objects)?;
        } else if !kind.is_custom {
            entries::copy_table(context, this, source)?;
        } else if kind.family.has_values() {
            put_pairs(context, this, &list_pairs(context, source)?)?;
        } else {
            add_elements(context, this, &list_elements(context, source)?)?;
        }
        let has_policy = get_item_policy(context, this) != Policy::default()
            || entries::get_policies(context, this) != [Policy::default(); 2];
        Ok(!has_policy && get_count(context, this)? == 0)
    })
}
