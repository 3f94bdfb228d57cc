//! POSIX mutexes, `os_unfair_lock` and `OSSpinLock`. Their memory never records that they are held.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::locks::{self, Primitive};

use super::errors::{EBUSY, EDEADLK, EINVAL, EPERM};

/// The first word of each type of mutex, as its static initializer writes it.
const NORMAL: u64 = 0x32AA_ABA7;
const ERROR_CHECKING: u64 = 0x32AA_ABA1;
const RECURSIVE: u64 = 0x32AA_ABA2;
/// The same, indexed by the `PTHREAD_MUTEX_` constants.
const SIGNATURES: [u64; 3] = [NORMAL, ERROR_CHECKING, RECURSIVE];

pub fn define(library: &mut Library) {
    library
        .function("pthread_mutex_init", |context: &Context, mutex: Pointer, attributes: Pointer| {
            let signature = if attributes.is_null() { NORMAL } else { context.load(attributes)? };
            if SIGNATURES.contains(&signature) {
                context.store(mutex, signature).map(|()| 0)
            } else {
                Ok(EINVAL)
            }
        })
        .function("pthread_mutex_destroy", |context: &Context, address: Pointer| {
            let Some(mutex) = find_mutex(context, address)? else { return Ok(EINVAL) };
            if !locks::try_lock(context.host, mutex.lock)? {
                return Ok(EBUSY);
            }
            context.store(address, 0)?;
            locks::unlock(context.host, mutex.lock).map(|()| 0)
        })
        .function("pthread_mutex_lock", lock_mutex)
        .function("pthread_mutex_unlock", unlock_mutex)
        .function("pthread_mutex_trylock", |context: &Context, address: Pointer| {
            let Some(mutex) = find_mutex(context, address)? else { return Ok(EINVAL) };
            let is_taken = mutex.bits == RECURSIVE && locks::reenter(context.host, mutex.lock)
                || locks::try_lock(context.host, mutex.lock)?;
            mutex.revalidate(context.host, 8).map(|_| if is_taken { 0 } else { EBUSY })
        })
        .declare_lock_test("pthread_mutex_trylock")
        .declare_lock_test("pthread_mutex_destroy");
    define_attributes(library);
    define_word_locks(library);
}

/// An attributes object holds the signature of the mutexes that it creates.
fn define_attributes(library: &mut Library) {
    library
        .function("pthread_mutexattr_init", |context: &Context, it: Pointer| {
            context.store(it, NORMAL).map(|()| 0)
        })
        .function("pthread_mutexattr_settype", |context: &Context, it: Pointer, kind: u32| {
            match SIGNATURES.get(kind as usize) {
                Some(&signature) if SIGNATURES.contains(&context.load(it)?) => {
                    context.store(it, signature).map(|()| 0)
                }
                _ => Ok(EINVAL),
            }
        })
        .function(
            "pthread_mutexattr_gettype",
            |context: &Context, it: Pointer, result: Pointer| {
                let signature = context.load(it)?;
                let kind = SIGNATURES.iter().position(|&it| it == signature);
                kind.map_or(Ok(EINVAL), |kind| {
                    context.store_integer(result, 4, kind as u64).map(|()| 0)
                })
            },
        );
    // With one process and no priorities, every valid value behaves alike.
    for (name, values) in
        [("pthread_mutexattr_setprotocol", 0..3), ("pthread_mutexattr_setpshared", 1..3)]
    {
        library.function(name, move |context: &Context, it: Pointer, value: i32| {
            Ok(if SIGNATURES.contains(&context.load(it)?) && values.contains(&value) {
                0
            } else {
                EINVAL
            })
        });
    }
    for name in [
        "pthread_mutexattr_destroy",
        "pthread_condattr_init",
        "pthread_condattr_destroy",
        "pthread_rwlockattr_init",
        "pthread_rwlockattr_destroy",
        "pthread_attr_destroy",
    ] {
        library.function(name, |context: &Context, it: Pointer| context.store(it, 0).map(|()| 0));
    }
}

fn define_word_locks(library: &mut Library) {
    for [lock, try_lock, unlock] in [
        ["os_unfair_lock_lock", "os_unfair_lock_trylock", "os_unfair_lock_unlock"],
        ["OSSpinLockLock", "OSSpinLockTry", "OSSpinLockUnlock"],
    ] {
        library
            .function(lock, |context: &Context, address: Pointer| {
                use_word_lock(context, address, |context, it| {
                    locks::lock(context.host, it.lock).map(|()| true)
                })
                .map(drop)
            })
            .function(try_lock, |context: &Context, address: Pointer| {
                use_word_lock(context, address, |context, it| {
                    locks::try_lock(context.host, it.lock)
                })
            })
            .function(unlock, |context: &Context, address: Pointer| {
                use_word_lock(context, address, |context, it| {
                    locks::unlock(context.host, it.lock).map(|()| true)
                })
                .map(drop)
            })
            .declare_lock_test(try_lock);
    }
    for (name, is_expected) in
        [("os_unfair_lock_assert_owner", true), ("os_unfair_lock_assert_not_owner", false)]
    {
        library.function(name, move |context: &Context, address: Pointer| {
            let lock = Primitive::inspect(context.host, address.0, 4)?;
            if locks::is_held(context.host, lock.lock) == is_expected {
                return Ok(());
            }
            let (negation, name) =
                (if is_expected { "" } else { "not " }, lock.describe(context.host));
            let message = format!("the thread is expected {negation}to hold the lock {name}");
            Err(context.report_fault(FindingKind::Assertion, message))
        });
    }
}

fn use_word_lock(
    context: &Context,
    address: Pointer,
    operation: fn(&Context, Primitive) -> Run<bool>,
) -> Run<bool> {
    let lock = Primitive::inspect(context.host, address.0, 4)?;
    if lock.bits != 0 {
        let message = format!("the lock {} is not initialized", lock.describe(context.host));
        return Err(context.report_fault(FindingKind::Crash, message));
    }
    let result = operation(context, lock)?;
    lock.revalidate(context.host, 4).map(|_| result)
}

/// The mutex at `address`, unless it is not initialized or has been destroyed.
fn find_mutex(context: &Context, address: Pointer) -> Run<Option<Primitive>> {
    Ok(Some(Primitive::inspect(context.host, address.0, 8)?)
        .filter(|it| SIGNATURES.contains(&it.bits)))
}

pub fn lock_mutex(context: &Context, address: Pointer) -> Run<i32> {
    let Some(mutex) = find_mutex(context, address)? else { return Ok(EINVAL) };
    match mutex.bits {
        ERROR_CHECKING if locks::is_held(context.host, mutex.lock) => return Ok(EDEADLK),
        RECURSIVE => locks::lock_recursively(context.host, mutex.lock)?,
        _ => locks::lock(context.host, mutex.lock)?,
    }
    if SIGNATURES.contains(&mutex.revalidate(context.host, 8)?.bits) {
        return Ok(0);
    }
    locks::unlock(context.host, mutex.lock).map(|()| EINVAL)
}

pub fn unlock_mutex(context: &Context, address: Pointer) -> Run<i32> {
    let Some(mutex) = find_mutex(context, address)? else { return Ok(EINVAL) };
    if mutex.bits == ERROR_CHECKING && !locks::is_held(context.host, mutex.lock) {
        return Ok(EPERM);
    }
    locks::unlock(context.host, mutex.lock)?;
    mutex.revalidate(context.host, 8).map(|_| 0)
}
