//! Key-value observing.
//!
//! A registration watches a key of each object along its path, and the keys that those depend on.
//! Every watched object has a notifying class, so a change to any other needs no look at the registry.

use std::collections::BTreeMap;
use std::hash::Hash;

use archeck_llvm::{Context, Id, Library, Pointer, Selector, Variable};
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::frames::{record_library_step, run_in_frame};
use archeck_objc::{LockId, Run, locks};
use archeck_reference::Value;

use super::coding::{capitalize, find_setter, list_items, read_key, replace_nil};
use super::notifying_classes::{
    DEALLOC_FUNCTION, find_notifying_class, get_original_class, install_class, restore_class,
};
use crate::exceptions::{raise, raise_invalid_argument};
use crate::text::{create_string, read_text, return_string};

const REGISTRY: &str = "the key-value observing registry";

const OPTION_NEW: u64 = 1;
const OPTION_OLD: u64 = 2;
const OPTION_INITIAL: u64 = 4;
const OPTION_PRIOR: u64 = 8;
/// `NSKeyValueChangeSetting`.
const CHANGE_SETTING: u64 = 1;

#[derive(Clone, Hash)]
struct Registration {
    object: Value,
    observer: Id,
    path: String,
    options: u64,
    user_context: Pointer,
    /// The objects and keys whose changes it is notified of. The objects may have been freed.
    watches: Vec<Watch>,
}

#[derive(Clone, PartialEq, Hash)]
struct Watch {
    object: Value,
    key: String,
    /// Whether a change replaces the objects further along the path.
    is_intermediate: bool,
}

/// The registrations, by serial number.
#[derive(Default, Hash)]
struct Registry {
    registrations: BTreeMap<u64, Registration>,
    next_serial: u64,
}

impl Contents for Registry {
    fn visit_references(&self, references: &mut References<'_>) {
        for registration in self.registrations.values() {
            references.add(Strength::Unowned, "object", registration.object);
            references.add(Strength::Unowned, "observer", registration.observer);
            references.add(Strength::Unowned, "context", registration.user_context);
        }
    }
}

/// A change between its `willChangeValueForKey:` and its `didChangeValueForKey:`.
#[derive(Hash)]
struct PendingChange {
    object: Value,
    key: String,
    /// For each registration, its serial number, the retained old value, and [`Watch::is_intermediate`].
    notifications: Vec<(u64, Id, bool)>,
}

/// A thread's pending changes, innermost last.
#[derive(Default, Hash)]
struct PendingChanges(Vec<PendingChange>);

impl Contents for PendingChanges {
    fn visit_references(&self, references: &mut References<'_>) {
        for &(_, old_value, _) in self.0.iter().flat_map(|it| &it.notifications) {
            references.add(Strength::Strong, "old value", old_value);
        }
    }
}

pub fn define(library: &mut Library) {
    for (name, text) in [
        ("NSKeyValueChangeKindKey", "kind"),
        ("NSKeyValueChangeNewKey", "new"),
        ("NSKeyValueChangeOldKey", "old"),
        ("NSKeyValueChangeIndexesKey", "indexes"),
        ("NSKeyValueChangeNotificationIsPriorKey", "notificationIsPrior"),
    ] {
        library.variable(name, Variable::String(text));
    }
    library.singleton(REGISTRY, "NSObject").function(
        DEALLOC_FUNCTION,
        |context: &Context, this: Id, selector: Selector| {
            let object = context.get_value(this);
            context.send_from::<()>(this, get_original_class(context, this)?, selector, ())?;
            write_registry(context, |it| it.registrations.retain(|_, it| it.object != object))
        },
    );
    library
        .category("NSObject")
        .method("addObserver:forKeyPath:options:context:", add_observer)
        .method(
            "removeObserver:forKeyPath:",
            |context: &Context, this: Id, observer: Id, path: Id| {
                remove_observer(context, this, observer, path, None)
            },
        )
        .method(
            "removeObserver:forKeyPath:context:",
            |context: &Context, this: Id, observer: Id, path: Id, user_context: Pointer| {
                remove_observer(context, this, observer, path, Some(user_context))
            },
        )
        .method("willChangeValueForKey:", begin_change)
        .method("didChangeValueForKey:", end_change)
        .method(
            "observeValueForKeyPath:ofObject:change:context:",
            |context: &Context, this: Id, path: Id, _: Id, _: Id, _: Pointer| -> Run {
                let reason = format!(
                    "{} does not handle a change of `{}`",
                    context.get_label(this),
                    read_text(context, path)?
                );
                Err(raise(context, "NSInternalInconsistencyException", reason))
            },
        )
        .class_method(
            "automaticallyNotifiesObserversForKey:",
            |context: &Context, class: Id, key: Id| {
                let selector =
                    find_key_method(context, class, "automaticallyNotifiesObserversOf", key)?;
                selector.map_or(Ok(true), |it| context.send_selector(class, it, ()))
            },
        )
        .class_method(
            "keyPathsForValuesAffectingValueForKey:",
            |context: &Context, class: Id, key: Id| match find_key_method(
                context,
                class,
                "keyPathsForValuesAffecting",
                key,
            )? {
                Some(selector) => context.send_selector::<Id>(class, selector, ()),
                None => context.send(context.get_library_class("NSSet"), "set", ()),
            },
        );
}

/// The class method whose name is `prefix` and the key, if `class` has it.
fn find_key_method(context: &Context, class: Id, prefix: &str, key: Id) -> Run<Option<Selector>> {
    let selector =
        context.get_selector(&format!("{prefix}{}", capitalize(&read_key(context, key)?)));
    Ok(context.find_method(context.get_class(class)?, selector).map(|_| selector))
}

fn read_registry<T: Hash>(context: &Context, reader: impl FnOnce(&Registry) -> T) -> Run<T> {
    context.read(context.get_singleton(REGISTRY), Sharing::Synchronized, reader)
}

fn write_registry<T: Hash>(context: &Context, writer: impl FnOnce(&mut Registry) -> T) -> Run<T> {
    context.write(context.get_singleton(REGISTRY), Sharing::Synchronized, writer)
}

/// Keeps the watches of an object consistent with its class. `body` must run none of the program's code.
fn with_registry_lock<T>(context: &Context, body: impl FnOnce() -> Run<T>) -> Run<T> {
    let lock = LockId::Instance(context.get_value(context.get_singleton(REGISTRY)));
    locks::lock(context.host, lock)?;
    let result = body()?;
    locks::unlock(context.host, lock).map(|()| result)
}

fn add_observer(
    context: &Context,
    this: Id,
    observer: Id,
    path: Id,
    options: u64,
    user_context: Pointer,
) -> Run {
    let (object, path) = (context.get_value(this), read_key(context, path)?);
    let registration =
        Registration { object, observer, path, options, user_context, watches: Vec::new() };
    // As in Foundation, the observer is not yet registered during its initial notification.
    if options & OPTION_INITIAL != 0 {
        notify(context, &registration, Id::NIL, false)?;
    }
    record_library_step(context.host, object, |label| {
        format!("observes `{}` of {label}", registration.path)
    });
    let watches = list_watches(context, &registration)?;
    let serial = write_registry(context, |it| {
        it.next_serial += 1;
        it.registrations.insert(it.next_serial, registration.clone());
        it.next_serial
    })?;
    set_watches(context, serial, &watches)
}

fn remove_observer(
    context: &Context,
    this: Id,
    observer: Id,
    path: Id,
    user_context: Option<Pointer>,
) -> Run {
    let (object, path) = (context.get_value(this), read_key(context, path)?);
    let is_match = |it: &Registration| {
        (it.object, it.observer, &it.path) == (object, observer, &path)
            && user_context.is_none_or(|expected| it.user_context == expected)
    };
    let is_removed = with_registry_lock(context, || {
        let is_watched = write_registry(context, |registry| {
            let (&serial, _) = registry.registrations.iter().rfind(|(_, it)| is_match(it))?;
            registry.registrations.remove(&serial);
            Some(
                registry
                    .registrations
                    .values()
                    .flat_map(|it| &it.watches)
                    .any(|it| it.object == object),
            )
        })?;
        if is_watched == Some(false) {
            restore_class(context, this)?;
        }
        Ok(is_watched.is_some())
    })?;
    if !is_removed {
        let (observer, object) = (context.get_label(observer), context.get_label(this));
        return Err(raise(
            context,
            "NSRangeException",
            format!("{observer} is not registered as an observer of `{path}` of {object}"),
        ));
    }
    Ok(())
}

/// What a registration must watch now, each with the setter that notifies automatically.
fn list_watches(
    context: &Context,
    registration: &Registration,
) -> Run<Vec<(Watch, Option<Selector>)>> {
    let (object, mut watches) = (context.get_id(registration.object), Vec::new());
    if !object.is_counted() {
        return Err(context.report_unsupported(format!("observing {}", context.get_label(object))));
    }
    collect_watches(context, object, &registration.path, false, &mut watches).map(|()| watches)
}

fn collect_watches(
    context: &Context,
    object: Id,
    path: &str,
    is_intermediate: bool,
    watches: &mut Vec<(Watch, Option<Selector>)>,
) -> Run {
    let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
    let watch = Watch {
        object: context.get_value(object),
        key: key.to_owned(),
        is_intermediate: is_intermediate || rest.is_some(),
    };
    if !object.is_counted() {
        return Ok(());
    }
    // The frame bounds the depth of the recursion.
    run_in_frame(context.host, 0, || {
        let key_string = return_string(context, key)?;
        if watches.iter().all(|it| it.0 != watch) {
            let class = get_original_class(context, object)?;
            check_observable(context, object, class, key)?;
            let is_automatic =
                context.send(class, "automaticallyNotifiesObserversForKey:", key_string)?;
            let setter = if is_automatic { find_setter(context, class, key)? } else { None };
            watches.push((watch.clone(), setter.map(|it| it.selector)));
            let dependencies =
                context.send(class, "keyPathsForValuesAffectingValueForKey:", key_string)?;
            for dependency in list_items(context, dependencies)? {
                collect_watches(
                    context,
                    object,
                    &read_text(context, dependency)?,
                    watch.is_intermediate,
                    watches,
                )?;
            }
        }
        let Some(rest) = rest else { return Ok(()) };
        collect_watches(
            context,
            context.send(object, "valueForKey:", key_string)?,
            rest,
            is_intermediate,
            watches,
        )
    })
}

fn check_observable(context: &Context, object: Id, class: Id, key: &str) -> Run {
    let is_kind_of =
        |name| context.iter_ancestry(class).any(|it| context.get_class_name(it) == name);
    if ["NSArray", "NSSet", "NSOrderedSet"].into_iter().any(is_kind_of) {
        return Err(raise_invalid_argument(
            context,
            format!("{} cannot be observed", context.get_label(object)),
        ));
    }
    if is_kind_of("NSUserDefaults") {
        return Err(context.report_unsupported("observing a key of `NSUserDefaults`"));
    }
    // A subclass has its own storage, and a key such as `@count` names no entry.
    let is_entry = context.get_class_name(class) == "NSMutableDictionary" && !key.starts_with('@');
    let key = capitalize(key);
    let mutators = [
        format!("insertObject:in{key}AtIndex:"),
        format!("insert{key}:atIndexes:"),
        format!("add{key}Object:"),
    ];
    if (is_kind_of("NSMutableDictionary") && !is_entry)
        || mutators.iter().any(|it| context.find_method(class, context.get_selector(it)).is_some())
    {
        return Err(context.report_unsupported("observing the items of a collection"));
    }
    Ok(())
}

fn set_watches(context: &Context, serial: u64, watches: &[(Watch, Option<Selector>)]) -> Run {
    with_registry_lock(context, || {
        let is_registered = write_registry(context, |registry| {
            let registration = registry.registrations.get_mut(&serial);
            registration
                .map(|it| it.watches = watches.iter().map(|it| it.0.clone()).collect())
                .is_some()
        })?;
        let mut watches = watches.iter().filter(|_| is_registered);
        watches.try_for_each(|(watch, setter)| {
            install_class(context, context.get_id(watch.object), &watch.key, *setter)
        })
    })
}

fn begin_change(context: &Context, this: Id, key: Id) -> Run {
    if find_notifying_class(context, context.get_class(this)?).is_none() {
        return Ok(());
    }
    let (object, key) = (context.get_value(this), read_text(context, key)?);
    let affected: Vec<_> = read_registry(context, |registry| {
        let affected = registry.registrations.iter().rev().filter_map(|(&serial, registration)| {
            let watches =
                registration.watches.iter().filter(|it| it.object == object && it.key == key);
            Some((serial, watches.map(|it| it.is_intermediate).max()?))
        });
        affected.collect()
    })?;
    let owner = context.get_thread_owner();
    let depth = context.write(owner, Sharing::Immutable, |it: &mut PendingChanges| {
        it.0.push(PendingChange { object, key, notifications: Vec::new() });
        it.0.len() - 1
    })?;
    for (serial, is_intermediate) in affected {
        let Some(registration) = find_registration(context, serial)? else { continue };
        let old_value = context.retain(get_current_value(context, &registration, OPTION_OLD)?)?;
        context.write(owner, Sharing::Immutable, |it: &mut PendingChanges| {
            it.0.get_mut(depth)
                .into_iter()
                .for_each(|it| it.notifications.push((serial, old_value, is_intermediate)));
        })?;
        if registration.options & OPTION_PRIOR != 0 {
            notify(context, &registration, old_value, true)?;
        }
    }
    Ok(())
}

fn end_change(context: &Context, this: Id, key: Id) -> Run {
    let owner = context.get_thread_owner();
    if context.read(owner, Sharing::Immutable, |it: &PendingChanges| it.0.is_empty())? {
        return Ok(());
    }
    let (object, key) = (context.get_value(this), read_text(context, key)?);
    let notifications =
        context.write(owner, Sharing::Immutable, |pending: &mut PendingChanges| {
            let index = pending.0.iter().rposition(|it| it.object == object && it.key == key);
            index.map_or_else(Vec::new, |index| pending.0.remove(index).notifications)
        })?;
    let result = notifications.iter().try_for_each(|&(serial, old_value, is_intermediate)| {
        // An earlier observer may have removed it.
        let Some(registration) = find_registration(context, serial)? else { return Ok(()) };
        if is_intermediate {
            set_watches(context, serial, &list_watches(context, &registration)?)?;
        }
        notify(context, &registration, old_value, false)
    });
    notifications.iter().try_for_each(|it| context.release(it.1)).and(result)
}

fn find_registration(context: &Context, serial: u64) -> Run<Option<Registration>> {
    read_registry(context, |it| it.registrations.get(&serial).cloned())
}

/// The value at a registration's path, or `NSNull`. It is nil unless the registration has `option`.
fn get_current_value(context: &Context, registration: &Registration, option: u64) -> Run<Id> {
    if registration.options & option == 0 {
        return Ok(Id::NIL);
    }
    let path = return_string(context, &registration.path)?;
    replace_nil(
        context,
        context.send(context.get_id(registration.object), "valueForKeyPath:", path)?,
    )
}

fn notify(context: &Context, registration: &Registration, old_value: Id, is_prior: bool) -> Run {
    let number_class = context.get_library_class("NSNumber");
    let kind = context.send(number_class, "numberWithUnsignedInteger:", CHANGE_SETTING)?;
    let last_entry = match is_prior {
        true => ("notificationIsPrior", context.send(number_class, "numberWithBool:", true)?),
        false => ("new", get_current_value(context, registration, OPTION_NEW)?),
    };
    let change: Id = context.send(context.get_library_class("NSMutableDictionary"), "new", ())?;
    for (key, value) in
        [("kind", kind), ("old", old_value), last_entry].into_iter().filter(|it| !it.1.is_nil())
    {
        context.send::<()>(change, "setObject:forKey:", (value, context.get_literal(key)))?;
    }
    record_library_step(context.host, registration.object, |label| {
        format!("notifies an observer of `{}` of {label}", registration.path)
    });
    // Observers compare a constant path by address.
    let literal = context.find_literal(&registration.path);
    let path = literal.map_or_else(|| create_string(context, &registration.path), Ok)?;
    let arguments = (path, context.get_id(registration.object), change, registration.user_context);
    let result = context.send(
        registration.observer,
        "observeValueForKeyPath:ofObject:change:context:",
        arguments,
    );
    [change, path].into_iter().try_for_each(|it| context.release(it)).and(result)
}
