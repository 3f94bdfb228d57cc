//! The entry points for counting, weak references and properties.

use archeck_objc::calls::call_runtime;
use archeck_objc::{LockId, Run, locks};
use archeck_reference::Call;

use crate::abi::{Id, Pointer, Selector};
use crate::machine::{Context, Library};

/// The value of `objc_setProperty`'s last argument that asks for a mutable copy.
const MUTABLE_COPY: u8 = 2;

pub fn define(library: &mut Library) {
    library
        .function("objc_retain", |context: &Context, object: Id| context.retain(object))
        .function("objc_release", |context: &Context, object: Id| context.release(object))
        .function("objc_autorelease", |context: &Context, object: Id| context.autorelease(object))
        .function("objc_retainAutorelease", |context: &Context, object: Id| {
            context.retain_and_autorelease(object)
        })
        .function("objc_autoreleaseReturnValue", autorelease_return_value)
        .function("objc_retainAutoreleaseReturnValue", |context: &Context, object: Id| {
            autorelease_return_value(context, context.retain(object)?)
        })
        .function("objc_retainAutoreleasedReturnValue", |context: &Context, object: Id| {
            match context.has_custom_counting(object) {
                true => context.retain(object),
                false => context.call_runtime(object, |value| Call::RetainReturned {
                    value,
                    site: context.claimed_site,
                }),
            }
        })
        .function("objc_unsafeClaimAutoreleasedReturnValue", |context: &Context, object: Id| {
            context.call_runtime(object, |value| Call::ClaimReturned {
                value,
                site: context.claimed_site,
            })
        })
        .function("objc_autoreleasePoolPush", |context: &Context| context.push_pool())
        .function("objc_autoreleasePoolPop", |context: &Context, token: Pointer| {
            context.pop_pool(token)
        })
        .function("objc_storeStrong", |context: &Context, address: Pointer, object: Id| {
            context.store_strong(address, object)
        })
        // `objc_storeStrong` for a variable in a register.
        .function("archeck.replace_strong", |context: &Context, old: Id, new: Id| {
            if old == new { Ok(()) } else { context.retain(new).and_then(|_| context.release(old)) }
        });
    define_weak_references(library);
    define_properties(library);
}

fn autorelease_return_value(context: &Context, object: Id) -> Run<Id> {
    match !object.is_counted() || context.has_custom_counting(object) {
        true => context.autorelease(object),
        false => context.call_runtime(object, |value| Call::AutoreleaseReturn {
            value,
            site: context.return_site,
        }),
    }
}

fn define_weak_references(library: &mut Library) {
    let stores = [
        ("objc_storeWeak", false, false),
        ("objc_initWeak", true, false),
        ("objc_storeWeakOrNil", false, true),
        ("objc_initWeakOrNil", true, true),
    ];
    for (name, fresh, or_nil) in stores {
        library.function(name, move |context: &Context, address: Pointer, object: Id| {
            context.store_weak(address, object, fresh, or_nil)
        });
    }
    library
        .function("objc_loadWeakRetained", |context: &Context, address: Pointer| {
            context.load_weak_retained(address)
        })
        .function("objc_loadWeak", |context: &Context, address: Pointer| {
            context.autorelease(context.load_weak_retained(address)?)
        })
        .function("objc_destroyWeak", |context: &Context, address: Pointer| {
            call_runtime(context.host, Call::DestroyWeak(context.get_slot(address)?)).map(drop)
        })
        .function("objc_copyWeak", |context: &Context, to: Pointer, from: Pointer| {
            context.copy_weak(to, from)
        })
        .function("objc_moveWeak", |context: &Context, to: Pointer, from: Pointer| {
            context.move_weak(to, from)
        });
}

fn define_properties(library: &mut Library) {
    let setters = [
        ("objc_setProperty_atomic", true, 0),
        ("objc_setProperty_nonatomic", false, 0),
        ("objc_setProperty_atomic_copy", true, 1),
        ("objc_setProperty_nonatomic_copy", false, 1),
    ];
    for (name, is_atomic, copying) in setters {
        library.function(
            name,
            move |context: &Context, owner: Pointer, _: Selector, object: Id, offset: u64| {
                set_property(context, owner.offset(offset), object, is_atomic, copying)
            },
        );
    }
    library
        .function(
            "objc_setProperty",
            |context: &Context,
             owner: Pointer,
             _: Selector,
             offset: u64,
             object: Id,
             is_atomic: bool,
             copying: u8| {
                set_property(context, owner.offset(offset), object, is_atomic, copying)
            },
        )
        .function(
            "objc_getProperty",
            |context: &Context, owner: Pointer, _: Selector, offset: u64, is_atomic: bool| {
                let address = owner.offset(offset);
                if offset == 0 {
                    return context.get_class(Id(owner.0));
                }
                if !is_atomic {
                    return context.load(address).map(Id);
                }
                if context.get_program().has_custom_counting {
                    let object = with_locks(context, &[address], || {
                        context.retain(Id(context.load(address)?))
                    })?;
                    return autorelease_return_value(context, object);
                }
                let call = Call::GetProperty {
                    slot: context.get_slot(address)?,
                    site: context.return_site,
                };
                call_runtime(context.host, call).map(|value| context.get_id(value))
            },
        )
        .function(
            "objc_copyStruct",
            |context: &Context, to: Pointer, from: Pointer, size: u64, is_atomic: bool| {
                let addresses = [to.min(from), to.max(from)];
                with_locks(context, if is_atomic { &addresses } else { &[] }, || {
                    context.copy_bytes(to, from, size)
                })
            },
        );
}

fn set_property(context: &Context, address: Pointer, object: Id, atomic: bool, copying: u8) -> Run {
    // The runtime sends no `retain` or `release`. Accessors share one kind of lock, so none uses it then.
    if context.get_program().has_custom_counting {
        let new = match copying {
            0 => context.retain(object)?,
            MUTABLE_COPY => context.send(object, "mutableCopyWithZone:", 0u64)?,
            _ => context.send(object, "copyWithZone:", 0u64)?,
        };
        let exchange = || {
            context.load(address).and_then(|old| context.store(address, new.0).map(|()| Id(old)))
        };
        return context.release(with_locks(context, &[address][..atomic.into()], exchange)?);
    }
    if copying == MUTABLE_COPY {
        let copy = context.send(object, "mutableCopyWithZone:", 0u64)?;
        set_property(context, address, copy, atomic, 0)?;
        return context.release(copy);
    }
    let (slot, value) = (context.get_slot(address)?, context.get_value(object));
    call_runtime(context.host, Call::SetProperty { slot, value, atomic, copy: copying != 0 })
        .map(drop)
}

fn with_locks<T>(
    context: &Context,
    addresses: &[Pointer],
    body: impl FnOnce() -> Run<T>,
) -> Run<T> {
    let mut locks = addresses.iter().map(|address| LockId::Address(address.0 as usize));
    locks.clone().try_for_each(|lock| locks::lock_recursively(context.host, lock))?;
    let result = body()?;
    locks.try_for_each(|lock| locks::unlock(context.host, lock)).map(|()| result)
}
