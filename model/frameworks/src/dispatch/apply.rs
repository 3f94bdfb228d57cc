//! `dispatch_apply`.

use archeck_base::Queue;
use archeck_llvm::{Context, Id, Library, LibraryBlock, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::dispatch::{dispatch_async, dispatch_sync};

use super::identity::{check_queue, get_default_queue, run_as_queue};
use super::queues::is_concurrent;
use super::submission::submit_and_wait;

/// The indexes of the words of a loop's block.
const FUNCTION: usize = 0;
const ARGUMENT: usize = 1;
const COUNT: usize = 2;
const QUEUE: usize = 3;

/// How many iterations of a loop's block have ended.
#[derive(Default, Hash)]
struct FinishedCount(u64);

impl Contents for FinishedCount {}

pub fn define(library: &mut Library) {
    library
        .function("dispatch_apply", |context: &Context, count: u64, queue: Id, block: Id| {
            apply(context, count, queue, Pointer(block.0), context.get_block_function(block)?)
        })
        .function("dispatch_apply_f", apply);
}

fn apply(context: &Context, count: u64, queue: Id, argument: Pointer, function: Pointer) -> Run {
    if count == 0 {
        return Ok(());
    }
    let queue = if queue.is_nil() { get_default_queue(context) } else { queue };
    check_queue(context, queue)?;
    let body = if is_concurrent(context, queue)? { run_concurrently } else { run_serially };
    let block = context.create_block(&[], &[function.0, argument.0, count, queue.0], body)?;
    submit_and_wait(context, queue, block, false)?;
    context.release(block)
}

fn call_function(context: &Context, words: &[u64], index: u64) -> Run {
    context.call(Pointer(words[FUNCTION]), (words[ARGUMENT], index))
}

fn run_serially(context: &Context, captures: &LibraryBlock) -> Run {
    (0..captures.words[COUNT]).try_for_each(|index| call_function(context, &captures.words, index))
}

/// The caller runs the first iteration, and the global queue's workers run the others.
fn run_concurrently(context: &Context, captures: &LibraryBlock) -> Run {
    let (this, count) = (Id(context.arguments[0]), captures.words[COUNT]);
    for index in (0..count).skip(1).chain([0]) {
        let job = context.create_block(&[], &[this.0, index], run_iteration)?;
        if index > 0 {
            dispatch_async(context.host, Queue::Global, context.get_value(job), false)?;
        } else {
            dispatch_sync(context.host, Queue::Global, context.get_value(job), false)?;
            context.release(job)?;
        }
    }
    let is_finished = |it: &FinishedCount| it.0 == count;
    context
        .wait_until(this, "the iterations of `dispatch_apply`", None, is_finished, |_| ())
        .map(drop)
}

fn run_iteration(context: &Context, captures: &LibraryBlock) -> Run {
    let (owner, index) = (Id(captures.words[0]), captures.words[1]);
    let words = context.read(owner, Sharing::Immutable, |it: &LibraryBlock| it.words.clone())?;
    run_as_queue(context, Id(words[QUEUE]), || call_function(context, &words, index))?;
    context.write(owner, Sharing::Synchronized, |it: &mut FinishedCount| it.0 += 1)
}
