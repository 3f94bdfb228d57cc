//! `NSLock`, `NSRecursiveLock`, `NSCondition` and `NSConditionLock`.

use archeck_llvm::{ClassBuilder, Context, Id, Library};
use archeck_objc::contents::Contents;
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::{LockId, Run, locks};

use super::properties::{define_name, record_step};
use crate::threads::{signal_waiters, wait_for_signal};
use crate::time::get_deadline;

/// A deadline that has always passed.
const IMMEDIATELY: Option<u64> = Some(0);

#[derive(Default, Hash)]
struct ConditionLock {
    condition: i64,
    is_locked: bool,
}

impl Contents for ConditionLock {}

pub fn define(library: &mut Library) {
    library.declare_lock_test("tryLock").declare_lock_test("lockBeforeDate:");
    for (name, is_recursive) in [("NSLock", false), ("NSRecursiveLock", true)] {
        let reenter = move |context: &Context, this: Id| {
            is_recursive && locks::reenter(context.host, get_lock(context, this))
        };
        define_class(library, name)
            .method(
                "lock",
                move |context: &Context, this: Id| {
                    if reenter(context, this) { Ok(()) } else { lock(context, this) }
                },
            )
            .method("unlock", unlock)
            .method("tryLock", move |context: &Context, this: Id| {
                Ok(reenter(context, this)
                    || locks::try_lock(context.host, get_lock(context, this))?)
            })
            .method("lockBeforeDate:", move |context: &Context, this: Id, date: Id| {
                match get_deadline(context, date)? {
                    _ if reenter(context, this) => Ok(true),
                    Some(deadline) => {
                        locks::lock_before(context.host, get_lock(context, this), deadline)
                    }
                    None => lock(context, this).map(|()| true),
                }
            });
    }
    let mut class = define_class(library, "NSCondition");
    for (name, verb, max_count) in
        [("signal", "signals", 1), ("broadcast", "broadcasts", usize::MAX)]
    {
        class.method(name, move |context: &Context, this: Id| {
            signal_waiters(context, this, max_count).map(|()| record_step(context, verb, this))
        });
    }
    class
        .method("lock", lock)
        .method("unlock", unlock)
        .method("wait", |context: &Context, this: Id| wait(context, this, None).map(drop))
        .method("waitUntilDate:", |context: &Context, this: Id, date: Id| {
            wait(context, this, get_deadline(context, date)?)
        });
    define_class(library, "NSConditionLock")
        .method("initWithCondition:", |context: &Context, this: Id, condition: i64| {
            context
                .write(this, Synchronized, |it: &mut ConditionLock| it.condition = condition)
                .map(|()| this)
        })
        .method("condition", |context: &Context, this: Id| {
            context.read(this, Synchronized, |it: &ConditionLock| it.condition)
        })
        .method("lock", |context: &Context, this: Id| {
            lock_when(context, this, None, None).map(drop)
        })
        .method("tryLock", |context: &Context, this: Id| {
            lock_when(context, this, None, IMMEDIATELY)
        })
        .method("lockBeforeDate:", |context: &Context, this: Id, date: Id| {
            lock_when(context, this, None, get_deadline(context, date)?)
        })
        .method("lockWhenCondition:", |context: &Context, this: Id, condition: i64| {
            lock_when(context, this, Some(condition), None).map(drop)
        })
        .method("tryLockWhenCondition:", |context: &Context, this: Id, condition: i64| {
            lock_when(context, this, Some(condition), IMMEDIATELY)
        })
        .method(
            "lockWhenCondition:beforeDate:",
            |context: &Context, this: Id, condition: i64, date: Id| {
                lock_when(context, this, Some(condition), get_deadline(context, date)?)
            },
        )
        .method("unlock", |context: &Context, this: Id| unlock_with(context, this, None))
        .method("unlockWithCondition:", |context: &Context, this: Id, condition: i64| {
            unlock_with(context, this, Some(condition))
        });
}

fn define_class<'a>(library: &'a mut Library, name: &'static str) -> ClassBuilder<'a> {
    let mut class = library.class(name, Some("NSObject"));
    define_name(class.protocol("NSLocking"));
    class
}

fn get_lock(context: &Context, this: Id) -> LockId {
    LockId::Instance(context.get_value(this))
}

fn lock(context: &Context, this: Id) -> Run {
    locks::lock(context.host, get_lock(context, this))
}

fn unlock(context: &Context, this: Id) -> Run {
    locks::unlock(context.host, get_lock(context, this))
}

fn wait(context: &Context, this: Id, deadline: Option<u64>) -> Run<bool> {
    let has_woken = wait_for_signal(context, this, "a signal on {}", deadline, || {
        record_step(context, "waits on", this);
        unlock(context, this).map(|()| true)
    })?;
    lock(context, this).map(|()| has_woken)
}

/// The contents decide when a thread proceeds. The lock, which is then free, records its owner.
fn lock_when(
    context: &Context,
    this: Id,
    condition: Option<i64>,
    deadline: Option<u64>,
) -> Run<bool> {
    let is_ready =
        |it: &ConditionLock| !it.is_locked && condition.is_none_or(|value| value == it.condition);
    let description = if condition.is_some() { "a condition of {}" } else { "{}" };
    match context.wait_until(this, description, deadline, is_ready, |it| it.is_locked = true)? {
        Some(()) => lock(context, this).map(|()| true),
        None => Ok(false),
    }
}

fn unlock_with(context: &Context, this: Id, condition: Option<i64>) -> Run {
    unlock(context, this)?;
    context.write(this, Synchronized, |it: &mut ConditionLock| {
        *it = ConditionLock { condition: condition.unwrap_or(it.condition), is_locked: false };
    })
}
