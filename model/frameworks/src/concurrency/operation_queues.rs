//! `NSOperationQueue`.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;
use archeck_objc::contents::Sharing::Synchronized;

use super::operation_subclasses::add_block;
use super::operations::{enqueue, wait_until_finished};
use super::properties::{self, list_items, release_after, return_array};
use super::scheduling::{
    MAIN_QUEUE, OperationQueue, get_current_queue, is_main_queue, update_queue,
};
use crate::exceptions::raise_invalid_argument;

pub fn define(library: &mut Library) {
    let mut class = library
        .singleton(MAIN_QUEUE, "NSOperationQueue")
        .class("NSOperationQueue", Some("NSObject"));
    properties::define_name_and_quality(&mut class);
    properties::reject_observers(&mut class, &["operations", "operationCount"]);
    class
        .class_method("mainQueue", |context: &Context, _: Id| Ok(context.get_singleton(MAIN_QUEUE)))
        .class_method("currentQueue", |context: &Context, _: Id| get_current_queue(context))
        .method("addOperation:", add_operation)
        .method(
            "addOperations:waitUntilFinished:",
            |context: &Context, this: Id, array: Id, waits: bool| {
                let operations = list_items(context, array)?;
                operations.iter().try_for_each(|&it| add_operation(context, this, it))?;
                operations
                    .iter()
                    .filter(|_| waits)
                    .try_for_each(|&it| wait_until_finished(context, it))
            },
        )
        .method("addOperationWithBlock:", |context: &Context, this: Id, block: Id| {
            with_block_operation(context, block, &|it| context.send(this, "addOperation:", it))
        })
        .method("addBarrierBlock:", |context: &Context, this: Id, block: Id| {
            with_block_operation(context, block, &|it| enqueue(context, this, it, true))
        })
        .method("operations", get_operations)
        .method("operationCount", |context: &Context, this: Id| {
            Ok(list_operations(context, this)?.len() as u64)
        })
        .method("cancelAllOperations", |context: &Context, this: Id| {
            context.with_pool(|| {
                let operations = list_items(context, get_operations(context, this)?)?;
                operations.into_iter().try_for_each(|it| context.send::<()>(it, "cancel", ()))
            })
        })
        .method("waitUntilAllOperationsAreFinished", |context: &Context, this: Id| {
            let is_empty = |it: &OperationQueue| it.entries.is_empty();
            context.wait_until(this, "the operations of {}", None, is_empty, |_| ()).map(drop)
        })
        .method("maxConcurrentOperationCount", |context: &Context, this: Id| {
            let count = context.read(this, Synchronized, |it: &OperationQueue| it.max_count)?;
            Ok(if is_main_queue(context, this) { 1 } else { count.map_or(-1, |it| it as i64) })
        })
        .method("setMaxConcurrentOperationCount:", |context: &Context, this: Id, count: i64| {
            if count < -1 {
                return Err(raise_invalid_argument(
                    context,
                    "maxConcurrentOperationCount cannot be negative",
                ));
            }
            update_queue(context, this, |it| it.max_count = count.try_into().ok())
        })
        .method("isSuspended", |context: &Context, this: Id| {
            context.read(this, Synchronized, |it: &OperationQueue| it.is_suspended)
        })
        .method("setSuspended:", |context: &Context, this: Id, is_suspended: bool| {
            let is_suspended = is_suspended && !is_main_queue(context, this);
            update_queue(context, this, |it| it.is_suspended = is_suspended)
        })
        .method("underlyingQueue", |context: &Context, this: Id| {
            match is_main_queue(context, this) {
                true => context
                    .call(context.find_function("dispatch_get_main_queue").unwrap_or_default(), ()),
                false => {
                    context.read(this, Synchronized, |it: &OperationQueue| it.underlying_queue)
                }
            }
        })
        .method("setUnderlyingQueue:", set_underlying_queue);
}

fn add_operation(context: &Context, this: Id, operation: Id) -> Run {
    match context.is_kind_of(operation, context.get_library_class("NSOperation"))? {
        true => release_after(
            context,
            enqueue(context, this, context.retain(operation)?, false),
            &[operation],
        ),
        false if operation.is_nil() => Ok(()),
        false => Err(raise_invalid_argument(
            context,
            format!("{} is not an NSOperation", context.get_label(operation)),
        )),
    }
}

fn with_block_operation(context: &Context, block: Id, body: &dyn Fn(Id) -> Run) -> Run {
    let operation = context.create_library_instance("NSBlockOperation")?;
    release_after(
        context,
        add_block(context, operation, block).and_then(|()| body(operation)),
        &[operation],
    )
}

fn list_operations(context: &Context, this: Id) -> Run<Vec<Id>> {
    context.read(this, Synchronized, |it: &OperationQueue| {
        it.entries.iter().filter(|it| !it.is_barrier).map(|it| it.operation).collect()
    })
}

fn get_operations(context: &Context, this: Id) -> Run<Id> {
    return_array(context, this, &|| list_operations(context, this))
}

fn set_underlying_queue(context: &Context, this: Id, queue: Id) -> Run {
    context.retain(queue)?;
    let old_queue = context.write(this, Synchronized, |it: &mut OperationQueue| {
        it.entries.is_empty().then(|| std::mem::replace(&mut it.underlying_queue, queue))
    })?;
    context.release(old_queue.unwrap_or(queue))?;
    let reason = "operation queue must be empty in order to change underlying dispatch queue";
    old_queue.map(drop).ok_or_else(|| raise_invalid_argument(context, reason))
}
