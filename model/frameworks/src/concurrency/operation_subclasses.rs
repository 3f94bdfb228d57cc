//! `NSBlockOperation` and `NSInvocationOperation`.

use archeck_base::Queue;
use archeck_llvm::{Context, Id, Library, Pointer, Selector};
use archeck_objc::Run;
use archeck_objc::contents::Sharing::{Immutable, Synchronized};
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::dispatch::dispatch_async;

use super::properties::{copy_required_block, return_array, return_new};
use crate::exceptions::{raise, raise_invalid_argument};

#[derive(Default, Hash)]
struct ExecutionBlocks {
    blocks: Vec<Id>,
    has_started: bool,
    /// How many are running on other threads.
    running_count: usize,
}

impl Contents for ExecutionBlocks {
    fn visit_references(&self, references: &mut References<'_>) {
        self.blocks.iter().for_each(|&it| references.add(Strength::Strong, "executionBlocks", it));
    }
}

#[derive(Default, Hash)]
struct Invocation(Id);

impl Contents for Invocation {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "invocation", self.0);
    }
}

pub fn define(library: &mut Library) {
    library
        .class("NSBlockOperation", Some("NSOperation"))
        .class_method("blockOperationWithBlock:", |context: &Context, class: Id, block: Id| {
            let this = return_new(context, class, "init", ())?;
            add_block(context, this, block).map(|()| this)
        })
        .method("addExecutionBlock:", add_block)
        .method("executionBlocks", |context: &Context, this: Id| {
            return_array(context, this, &|| {
                context.read(this, Synchronized, |it: &ExecutionBlocks| it.blocks.clone())
            })
        })
        .method("main", run_blocks);
    library
        .class("NSInvocationOperation", Some("NSOperation"))
        .method("initWithInvocation:", set_invocation)
        .method("initWithTarget:selector:object:", initialize_with_target)
        .method("invocation", get_invocation)
        .method("result", get_result)
        .method("main", |context: &Context, this: Id| {
            context.send::<()>(get_invocation(context, this)?, "invoke", ())
        });
}

pub fn add_block(context: &Context, this: Id, block: Id) -> Run {
    let block = copy_required_block(context, block, "-[NSBlockOperation addExecutionBlock:]")?;
    let has_started = context.write(this, Synchronized, |it: &mut ExecutionBlocks| {
        it.blocks.extend((!it.has_started).then_some(block));
        it.has_started
    })?;
    if has_started {
        context.release(block)?;
        let reason = "blocks cannot be added after the operation has started executing or finished";
        return Err(raise_invalid_argument(context, reason));
    }
    Ok(())
}

/// Runs the first block on this thread, and the others concurrently.
fn run_blocks(context: &Context, this: Id) -> Run {
    let blocks = context.write(this, Synchronized, |it: &mut ExecutionBlocks| {
        it.has_started = true;
        it.running_count += it.blocks.len().saturating_sub(1);
        it.blocks.clone()
    })?;
    let Some((&first, others)) = blocks.split_first() else { return Ok(()) };
    for block in others {
        let job = context.create_block(&[context.retain(this)?], &[block.0], |context, job| {
            context.call_block::<()>(Id(job.words[0]), ())?;
            context.write(job.objects[0], Synchronized, |it: &mut ExecutionBlocks| {
                it.running_count -= 1
            })
        })?;
        dispatch_async(context.host, Queue::Global, context.get_value(job), false)?;
    }
    context.call_block::<()>(first, ())?;
    if !others.is_empty() {
        let is_done = |it: &ExecutionBlocks| it.running_count == 0;
        context.wait_until(this, "the blocks of {}", None, is_done, |_| ())?;
    }
    Ok(())
}

fn get_invocation(context: &Context, this: Id) -> Run<Id> {
    context.read(this, Immutable, |it: &Invocation| it.0)
}

fn set_invocation(context: &Context, this: Id, invocation: Id) -> Run<Id> {
    context.send::<()>(context.retain(invocation)?, "retainArguments", ())?;
    context.write(this, Immutable, |it| *it = Invocation(invocation)).map(|()| this)
}

fn initialize_with_target(
    context: &Context,
    this: Id,
    target: Id,
    selector: Selector,
    argument: Id,
) -> Run<Id> {
    let signature: Id = context.send(target, "methodSignatureForSelector:", selector)?;
    if signature.is_nil() {
        return context.release(this).map(|()| Id::NIL);
    }
    let class = context.get_library_class("NSInvocation");
    let invocation: Id = context.send(class, "invocationWithMethodSignature:", signature)?;
    context.send::<()>(invocation, "setTarget:", target)?;
    context.send::<()>(invocation, "setSelector:", selector)?;
    if context.send::<u64>(signature, "numberOfArguments", ())? > 2 {
        context.with_local(8, |address| {
            context.store(address, argument.0)?;
            context.send::<()>(invocation, "setArgument:atIndex:", (address, 2i64))
        })?;
    }
    context.send(this, "initWithInvocation:", invocation)
}

fn get_result(context: &Context, this: Id) -> Run<Id> {
    if context.send(this, "isCancelled", ())? {
        return Err(raise(
            context,
            "NSInvocationOperationCancelledException",
            "the operation was cancelled",
        ));
    }
    if !context.send::<bool>(this, "isFinished", ())? {
        return Ok(Id::NIL);
    }
    let invocation = get_invocation(context, this)?;
    let signature: Id = context.send(invocation, "methodSignature", ())?;
    let encoding: Pointer = context.send(signature, "methodReturnType", ())?;
    let code = context.load_integer(encoding, 1)? as u8;
    if code == b'v' {
        return Err(raise(
            context,
            "NSInvocationOperationVoidResultException",
            "the method returns void",
        ));
    }
    context.with_local(context.send(signature, "methodReturnLength", ())?, |address| {
        context.send::<()>(invocation, "getReturnValue:", address)?;
        match code {
            b'@' | b'#' => context.load(address).map(Id),
            _ => context.send(
                context.get_library_class("NSValue"),
                "valueWithBytes:objCType:",
                (address, encoding),
            ),
        }
    })
}
