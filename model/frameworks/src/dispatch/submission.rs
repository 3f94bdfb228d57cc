//! Submits blocks and functions to queues.

use archeck_base::Queue;
use archeck_llvm::{Context, Id, Library, LibraryBlock, Pointer};
use archeck_objc::contents::{self, Contents, Sharing};
use archeck_objc::frames::run_nounwind;
use archeck_objc::{Run, dispatch, locks};

use super::identity::{check_queue, get_default_queue, get_queue, run_as_queue};
use super::time::get_deadline;

/// `DISPATCH_BLOCK_BARRIER`.
const BARRIER_FLAG: u64 = 1;

/// Takes the work of a call from the arguments that remain, and gives a +1 block.
pub type WorkReader = fn(&Context, u64, u64) -> Run<Id>;

/// The flags of a block from `dispatch_block_create`.
#[derive(Default, Hash)]
pub struct BlockFlags(pub Option<u64>);

impl Contents for BlockFlags {}

pub fn define(library: &mut Library) {
    let forms: [(_, WorkReader); 2] = [
        (["dispatch_async", "dispatch_barrier_async", "dispatch_after"], copy_work),
        (["dispatch_async_f", "dispatch_barrier_async_f", "dispatch_after_f"], wrap_function),
    ];
    for ([plain, barrier, after], read_work) in forms {
        for (name, is_barrier) in [(plain, false), (barrier, true)] {
            library.function(name, move |context: &Context, queue: Id, first: u64, second: u64| {
                let block = read_work(context, first, second)?;
                submit(context, queue, block, is_barrier || has_barrier_flag(context, block))
            });
        }
        library.function(
            after,
            move |context: &Context, time: u64, queue: Id, first: u64, second: u64| {
                let (block, target) =
                    (read_work(context, first, second)?, check_queue(context, queue)?);
                let Some(deadline) = get_deadline(context, time)? else {
                    return context.release(block);
                };
                let is_barrier = has_barrier_flag(context, block);
                if is_barrier && target != Queue::Global {
                    return Err(context.report_unsupported("`dispatch_after` with a barrier block"));
                }
                let block = context.get_value(bind_to_queue(context, queue, block)?);
                dispatch::dispatch_after(context.host, deadline, target, block, false)
            },
        );
    }
    for (name, function_name, is_barrier) in [
        ("dispatch_sync", "dispatch_sync_f", false),
        ("dispatch_async_and_wait", "dispatch_async_and_wait_f", false),
        ("dispatch_barrier_sync", "dispatch_barrier_sync_f", true),
        ("dispatch_barrier_async_and_wait", "dispatch_barrier_async_and_wait_f", true),
    ] {
        library
            .function(name, move |context: &Context, queue: Id, block: Id| {
                context.get_block_function(block)?;
                submit_and_wait(
                    context,
                    queue,
                    block,
                    is_barrier || has_barrier_flag(context, block),
                )
            })
            .function(
                function_name,
                move |context: &Context, queue: Id, argument: u64, function: u64| {
                    let block = wrap_function(context, argument, function)?;
                    submit_and_wait(context, queue, block, is_barrier)?;
                    context.release(block)
                },
            );
    }
    library
        .function("dispatch_once", |context: &Context, token: Pointer, block: Id| {
            run_once(context, token, &|| context.call_block(block, ()))
        })
        .function(
            "dispatch_once_f",
            |context: &Context, token: Pointer, argument: u64, function: Pointer| {
                run_once(context, token, &|| context.call(function, argument))
            },
        )
        .function("dispatch_main", |context: &Context| -> Run {
            Err(
                match context.host.current_thread() == 0 && dispatch::can_exit_thread(context.host)
                {
                    true => context.finish_program(),
                    false => context.report_fault(
                        archeck_base::FindingKind::Crash,
                        "`dispatch_main` is called from a queue's block or from another thread",
                    ),
                },
            )
        });
}

fn run_once(context: &Context, token: Pointer, initialize: &dyn Fn() -> Run) -> Run {
    locks::run_once(context.host, token.0, || {
        run_nounwind(context.host, "`dispatch_once`", initialize)
    })
}

/// The [`WorkReader`] for a block.
pub fn copy_work(context: &Context, block: u64, _: u64) -> Run<Id> {
    context.get_block_function(Id(block))?;
    context.copy_block(Id(block))
}

/// The [`WorkReader`] for a context and a function.
pub fn wrap_function(context: &Context, argument: u64, function: u64) -> Run<Id> {
    context.create_block(&[], &[argument, function], |context, captures| {
        context.call(Pointer(captures.words[1]), captures.words[0])
    })
}

pub fn find_block_flags(context: &Context, block: Id) -> Option<u64> {
    contents::read_in_step(context.host, context.get_value(block), |it: &BlockFlags| it.0)
}

pub fn has_barrier_flag(context: &Context, block: Id) -> bool {
    find_block_flags(context, block).is_some_and(|flags| flags & BARRIER_FLAG != 0)
}

/// In the body of a library block that runs once, calls the block that it captured and releases it.
pub fn consume_captured_block(context: &Context, captures: &LibraryBlock) -> Run {
    context.call_block::<()>(captures.objects[0], ())?;
    let this = Id(context.arguments[0]);
    context.write(this, Sharing::Immutable, |it: &mut LibraryBlock| it.objects.clear())?;
    context.release(captures.objects[0])
}

/// Wraps a +1 block, if nothing else would tell it which of the global queues it is on.
fn bind_to_queue(context: &Context, queue: Id, block: Id) -> Run<Id> {
    if get_queue(context, queue) != Queue::Global || queue == get_default_queue(context) {
        return Ok(block);
    }
    context.create_block(&[block], &[queue.0], |context, captures| {
        run_as_queue(context, Id(captures.words[0]), || consume_captured_block(context, captures))
    })
}

/// Hands a +1 block to a queue.
pub fn submit(context: &Context, queue: Id, block: Id, is_barrier: bool) -> Run {
    let target = check_queue(context, queue)?;
    let block = context.get_value(bind_to_queue(context, queue, block)?);
    dispatch::dispatch_async(context.host, target, block, is_barrier)
}

pub fn submit_and_wait(context: &Context, queue: Id, block: Id, is_barrier: bool) -> Run {
    let target = check_queue(context, queue)?;
    let run =
        || dispatch::dispatch_sync(context.host, target, context.get_value(block), is_barrier);
    if target == Queue::Global { run_as_queue(context, queue, run) } else { run() }
}
