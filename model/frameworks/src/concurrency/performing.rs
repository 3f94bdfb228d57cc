//! The forms of `performSelector:` that send their message later, or on another thread's run loop.

use archeck_llvm::{Context, Id, Library, Selector};
use archeck_objc::Run;
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::dispatch::{dispatch_async, dispatch_sync};

use super::current_thread::{
    MAIN_THREAD, Phase, find_current_thread, get_current_run_loop, get_run_loop,
};
use super::run_loops::{RunLoop, check_modes, get_queue};
use super::timers::{self, Action, Callback};
use crate::exceptions::{raise, raise_invalid_argument};
use crate::time::get_deadline_after;

pub fn define(library: &mut Library) {
    library
        .category("NSObject")
        .method("performSelector:withObject:afterDelay:", perform_after_delay)
        .method(
            "performSelector:withObject:afterDelay:inModes:",
            |context: &Context,
             this: Id,
             selector: Selector,
             argument: Id,
             delay: f64,
             modes: Id| {
                check_modes(context, modes)?;
                perform_after_delay(context, this, selector, argument, delay)
            },
        )
        .class_method(
            "cancelPreviousPerformRequestsWithTarget:",
            |context: &Context, _: Id, target: Id| {
                timers::invalidate_matching(context, get_current_run_loop(context)?, &|it| {
                    Ok(matches!(it.0, Action::Perform(_)) && it.1 == target)
                })
            },
        )
        .class_method("cancelPreviousPerformRequestsWithTarget:selector:object:", cancel_requests)
        .method("performSelector:onThread:withObject:waitUntilDone:", perform_on_thread)
        .method(
            "performSelector:onThread:withObject:waitUntilDone:modes:",
            |context: &Context,
             this: Id,
             selector: Selector,
             thread: Id,
             argument: Id,
             waits: bool,
             modes: Id| {
                check_modes(context, modes)?;
                perform_on_thread(context, this, selector, thread, argument, waits)
            },
        )
        .method("performSelectorOnMainThread:withObject:waitUntilDone:", perform_on_main_thread)
        .method(
            "performSelectorOnMainThread:withObject:waitUntilDone:modes:",
            |context: &Context,
             this: Id,
             selector: Selector,
             argument: Id,
             waits: bool,
             modes: Id| {
                check_modes(context, modes)?;
                perform_on_main_thread(context, this, selector, argument, waits)
            },
        )
        .method(
            "performSelectorInBackground:withObject:",
            |context: &Context, this: Id, selector: Selector, argument: Id| {
                let class = context.get_library_class("NSThread");
                context.send::<()>(
                    class,
                    "detachNewThreadSelector:toTarget:withObject:",
                    (selector, this, argument),
                )
            },
        );
}

fn perform_after_delay(
    context: &Context,
    this: Id,
    selector: Selector,
    argument: Id,
    delay: f64,
) -> Run {
    let timer = context.create_library_instance("NSTimer")?;
    let callback = timers::retain_target(context, Action::Perform(selector), this, argument)?;
    timers::initialize(context, timer, get_deadline_after(context, delay)?, false, 0.0, callback)?;
    timers::schedule(context, get_current_run_loop(context)?, timer)?;
    context.release(timer)
}

fn cancel_requests(context: &Context, _: Id, target: Id, selector: Selector, argument: Id) -> Run {
    let is_match = |Callback(action, own_target, own_argument)| {
        Ok((action, own_target) == (Action::Perform(selector), target)
            && (own_argument == argument || context.send(own_argument, "isEqual:", argument)?))
    };
    timers::invalidate_matching(context, get_current_run_loop(context)?, &is_match)
}

fn perform_on_main_thread(
    context: &Context,
    this: Id,
    selector: Selector,
    argument: Id,
    waits: bool,
) -> Run {
    perform_on_thread(context, this, selector, context.get_singleton(MAIN_THREAD), argument, waits)
}

fn perform_on_thread(
    context: &Context,
    this: Id,
    selector: Selector,
    thread: Id,
    argument: Id,
    waits: bool,
) -> Run {
    if thread.is_nil() {
        return Err(raise_invalid_argument(
            context,
            "performSelector:onThread: is given a nil thread",
        ));
    }
    if waits && thread == find_current_thread(context)? {
        return context.send_selector(this, selector, argument);
    }
    let run_loop = get_run_loop(context, thread)?;
    if waits && context.read(thread, Synchronized, Phase::clone)? == Phase::Finished {
        let reason = "target thread exited while waiting for the perform";
        return Err(raise(context, "NSDestinationInvalidException", reason));
    }
    let objects = [context.retain(this)?, context.retain(argument)?];
    let job = context.create_block(&objects, &[selector.0, run_loop.0], |context, job| {
        context.write(Id(job.words[1]), Synchronized, RunLoop::record_source)?;
        context.with_pool(|| {
            context.send_selector(job.objects[0], Selector(job.words[0]), job.objects[1])
        })
    })?;
    context.write(run_loop, Synchronized, |it: &mut RunLoop| it.has_perform_source = true)?;
    let (queue, block) = (get_queue(context, run_loop), context.get_value(job));
    match waits {
        true => {
            dispatch_sync(context.host, queue, block, false).and_then(|()| context.release(job))
        }
        false => dispatch_async(context.host, queue, block, false),
    }
}
