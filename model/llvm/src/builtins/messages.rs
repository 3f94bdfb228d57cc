//! The entry points for messages, `@synchronized` and exception handlers.

use archeck_objc::frames::run_nounwind;
use archeck_objc::{Exit, LockId, Run, locks};

use crate::abi::{Id, Pointer, Selector, Words};
use crate::machine::{Context, Library};

pub fn define(library: &mut Library) {
    let shortcuts = [
        ("objc_alloc", "alloc"),
        ("objc_opt_new", "new"),
        ("objc_opt_self", "self"),
        ("objc_opt_class", "class"),
        ("objc_opt_isKindOfClass", "isKindOfClass:"),
        ("objc_opt_respondsToSelector", "respondsToSelector:"),
    ];
    for (name, selector) in shortcuts {
        library.function(name, move |context: &Context, receiver: Id, arguments: Words| {
            context.send::<Words>(receiver, selector, arguments)
        });
    }
    for (name, is_current_class) in [("objc_msgSendSuper", false), ("objc_msgSendSuper2", true)] {
        library.function(
            name,
            move |context: &Context, target: Pointer, selector: Selector, arguments: Words| {
                let (receiver, class) =
                    (Id(context.load(target)?), Id(context.load(target.offset(8))?));
                let class = if is_current_class { context.get_superclass(class) } else { class };
                let Some(implementation) = context.look_up_from(receiver, class, selector)? else {
                    return Ok(Words::new());
                };
                let words = [receiver.0, selector.0].into_iter().chain(arguments).collect();
                context.call_with_words(implementation, words, context.result_address)
            },
        );
    }
    library
        .function("objc_msgSend", |context: &Context, words: Words| {
            context.send_words(words, context.result_address)
        })
        .function("objc_allocWithZone", |context: &Context, class: Id| {
            context.send::<Id>(class, "allocWithZone:", 0u64)
        })
        .function("objc_alloc_init", |context: &Context, class: Id| {
            context.send::<Id>(context.send(class, "alloc", ())?, "init", ())
        })
        .function("objc_sync_enter", |context: &Context, object: Id| match object.is_nil() {
            true => Ok(0i32),
            false => locks::lock_recursively(context.host, get_lock(context, object)).map(|()| 0),
        })
        .function("objc_sync_exit", |context: &Context, object: Id| match object.is_nil() {
            true => Ok(0i32),
            false => locks::unlock(context.host, get_lock(context, object)).map(|()| 0),
        })
        .function("objc_begin_catch", |context: &Context, exception: Id| {
            context.begin_catch(exception);
            Ok(exception)
        })
        .function("objc_end_catch", |context: &Context| context.end_catch())
        .function("objc_exception_rethrow", |context: &Context| -> Run { Err(context.rethrow()) })
        .function("objc_terminate", |context: &Context| -> Run {
            run_nounwind(context.host, "a cleanup", || Err(Exit::Throw))
        });
}

fn get_lock(context: &Context, object: Id) -> LockId {
    match context.get_value(object) {
        archeck_reference::Value::Wild => LockId::Address(object.0 as usize),
        value => LockId::Object(value),
    }
}
