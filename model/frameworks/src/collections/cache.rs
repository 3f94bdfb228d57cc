//! `NSCache`, which evicts its oldest entries, and only when it exceeds a limit.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::{Exit, LockId, Run, locks};

use super::elements::look_up;
use super::entries;
use super::family::require_object;
use super::table::{Entry, Table};

const COUNT_LIMIT: usize = 0;
const COST_LIMIT: usize = 1;

#[derive(Clone, Copy, Default, Hash)]
struct Settings {
    name: Id,
    delegate: Id,
    /// 0 is no limit.
    limits: [u64; 2],
}

impl Contents for Settings {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "name", self.name);
        references.add(Strength::Unowned, "delegate", self.delegate);
    }
}

pub fn define(library: &mut Library) {
    library.literal("");
    let mut class = library.category("NSCache");
    class
        .method("objectForKey:", |context: &Context, this: Id, key: Id| {
            context.autorelease(with_lock(context, this, || {
                context.retain(look_up(context, this, key)?)
            })?)
        })
        .method("setObject:forKey:", |context: &Context, this: Id, value: Id, key: Id| {
            set_object(context, this, value, key, 0)
        })
        .method("setObject:forKey:cost:", set_object)
        .method("removeObjectForKey:", |context: &Context, this: Id, key: Id| {
            mutate(context, this, &|| {
                Ok(Vec::from_iter(entries::detach(
                    context,
                    this,
                    entries::find(context, this, key)?,
                )?))
            })
        })
        .method("removeAllObjects", |context: &Context, this: Id| {
            mutate(context, this, &|| {
                entries::write(context, this, Entry::default(), Table::take_entries)
            })
        })
        .method("delegate", |context: &Context, this: Id| {
            with_lock(context, this, || Ok(read_settings(context, this)?.delegate))
        })
        .method("setDelegate:", |context: &Context, this: Id, delegate: Id| {
            with_lock(context, this, || {
                context.write(this, Sharing::Immutable, |it: &mut Settings| it.delegate = delegate)
            })
        })
        .method("name", |context: &Context, this: Id| {
            match with_lock(context, this, || context.retain(read_settings(context, this)?.name))? {
                Id::NIL => Ok(context.get_literal("")),
                name => context.autorelease(name),
            }
        })
        .method("setName:", |context: &Context, this: Id, name: Id| {
            let name = context.send(name, "copy", ())?;
            let replace = |it: &mut Settings| std::mem::replace(&mut it.name, name);
            context.release(with_lock(context, this, || {
                context.write(this, Sharing::Immutable, replace)
            })?)
        });
    for (index, getter, setter) in [
        (COUNT_LIMIT, "countLimit", "setCountLimit:"),
        (COST_LIMIT, "totalCostLimit", "setTotalCostLimit:"),
    ] {
        class
            .method(getter, move |context: &Context, this: Id| {
                with_lock(context, this, || Ok(read_settings(context, this)?.limits[index]))
            })
            .method(setter, move |context: &Context, this: Id, limit: u64| {
                mutate(context, this, &|| {
                    context.write(this, Sharing::Immutable, |it: &mut Settings| {
                        it.limits[index] = limit
                    })?;
                    Ok(Vec::new())
                })
            });
    }
}

fn with_lock<T>(context: &Context, this: Id, body: impl FnOnce() -> Run<T>) -> Run<T> {
    let lock = LockId::Instance(context.get_value(this));
    locks::lock_recursively(context.host, lock)?;
    match body() {
        Err(Exit::Stop) => Err(Exit::Stop),
        result => locks::unlock(context.host, lock).and(result),
    }
}

fn read_settings(context: &Context, this: Id) -> Run<Settings> {
    context.read(this, Sharing::Immutable, |it: &Settings| *it)
}

fn set_object(context: &Context, this: Id, value: Id, key: Id, cost: u64) -> Run {
    require_object(context, value, "object")?;
    if key.is_nil() {
        return Ok(());
    }
    mutate(context, this, &|| {
        let (hash, old) = entries::probe(context, this, key)?;
        let entry = Entry {
            hash,
            key: context.retain(key)?.0,
            value: context.retain(value)?.0,
            weight: cost,
        };
        let mut old = entries::detach(context, this, old)?;
        entries::insert(context, this, usize::MAX, entry)?;
        if let Some(old) = old.as_mut().filter(|old| old.value == value.0) {
            // The object stays in the cache, so the delegate is not told.
            context.release(Id(std::mem::take(&mut old.value)))?;
        }
        Ok(Vec::from_iter(old))
    })
}

/// Runs `change`, which returns the entries that it detached, and enforces the limits. The delegate
/// and the releases run after the lock is released, so that it takes part in no deadlock.
fn mutate(context: &Context, this: Id, change: &dyn Fn() -> Run<Vec<Entry>>) -> Run {
    let (removed, delegate) = with_lock(context, this, || {
        let (mut removed, settings) = (change()?, read_settings(context, this)?);
        removed.extend(entries::write(context, this, Entry::default(), |it| {
            evict(it, settings.limits)
        })?);
        Ok((removed, settings.delegate))
    })?;
    let selector = context.get_selector("cache:willEvictObject:");
    for entry in removed.iter().filter(|entry| entry.value != 0) {
        if context.send(delegate, "respondsToSelector:", selector)? {
            context.send_selector::<()>(delegate, selector, (this, entry.value))?;
        }
    }
    entries::relinquish(context, this, &removed)
}

fn evict(table: &mut Table, limits: [u64; 2]) -> Vec<Entry> {
    let exceeds = |amount: u128, index: usize| limits[index] != 0 && amount > limits[index].into();
    let mut evicted = Vec::new();
    while exceeds(table.get_count() as u128, COUNT_LIMIT)
        || exceeds(table.get_total_weight(), COST_LIMIT)
    {
        evicted.extend(table.get_at(0).and_then(|oldest| table.remove(oldest)));
    }
    evicted
}
