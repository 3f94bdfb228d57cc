//! `NSThread`.

use archeck_llvm::{Context, Id, Library, Pointer, Selector, Variable};
use archeck_objc::Run;
use archeck_objc::clock::sleep_until;
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::contents::{Contents, References, Strength};

use super::current_thread::{
    END_FUNCTION, MAIN_THREAD, Phase, ThreadObjects, get_current_thread, get_thread_object,
    is_main_thread, set_current_thread,
};
use super::properties::{self, copy_required_block, define_scalar, release_after};
use super::{run_loops, timers};
use crate::exceptions::raise_invalid_argument;
use crate::time::{get_deadline, get_deadline_after};

const START_FUNCTION: &str = "archeck.run_thread_object";
const EXIT_NOTIFICATION: &str = "NSThreadWillExitNotification";

/// What `main` runs, until the thread ends. With no selector, the target is a block.
#[derive(Clone, Copy, Default, Hash)]
struct Body {
    target: Id,
    selector: Option<Selector>,
    argument: Id,
}

impl Contents for Body {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "target", self.target);
        references.add(Strength::Strong, "argument", self.argument);
    }
}

#[derive(Default, Hash)]
struct Cancellation(bool);

impl Contents for Cancellation {}

pub fn define(library: &mut Library) {
    library
        .singleton(MAIN_THREAD, "NSThread")
        .variable(EXIT_NOTIFICATION, Variable::String(EXIT_NOTIFICATION));
    library.function(START_FUNCTION, run_thread).function(END_FUNCTION, end_thread);
    let mut class = library.class("NSThread", Some("NSObject"));
    // An interpreted program has no return addresses.
    for selector in ["callStackReturnAddresses", "callStackSymbols"] {
        class.class_method(selector, |context: &Context, _: Id| {
            context.send::<Id>(context.get_library_class("NSArray"), "array", ())
        });
    }
    properties::define_name_and_quality(&mut class);
    define_scalar(&mut class, "threadPriority", "setThreadPriority:", 0.5f64);
    define_scalar(&mut class, "stackSize", "setStackSize:", 512u64 << 10);
    let is_main = |context: &Context, this: Id| this == context.get_singleton(MAIN_THREAD);
    let has_phase = |context: &Context, this: Id, phase| {
        context.read(this, Synchronized, |it: &Phase| *it == phase)
    };
    class
        .class_method("currentThread", |context: &Context, _: Id| get_current_thread(context))
        .class_method("mainThread", |context: &Context, _: Id| {
            Ok(context.get_singleton(MAIN_THREAD))
        })
        .class_method("isMainThread", |context: &Context, _: Id| Ok(is_main_thread(context)))
        .class_method("exit", |context: &Context, _: Id| {
            context.call::<()>(get_function(context, "pthread_exit"), Pointer::NULL)
        })
        .class_method("threadPriority", |context: &Context, _: Id| {
            context.send::<f64>(get_current_thread(context)?, "threadPriority", ())
        })
        .class_method("setThreadPriority:", |context: &Context, _: Id, priority: f64| {
            context
                .send(get_current_thread(context)?, "setThreadPriority:", priority)
                .map(|()| true)
        })
        .class_method("sleepForTimeInterval:", |context: &Context, _: Id, seconds: f64| {
            sleep(context, get_deadline_after(context, seconds)?)
        })
        .class_method("sleepUntilDate:", |context: &Context, _: Id, date: Id| {
            sleep(context, get_deadline(context, date)?)
        })
        .class_method("detachNewThreadWithBlock:", |context: &Context, class: Id, block: Id| {
            detach(
                context,
                context.send(context.send(class, "alloc", ())?, "initWithBlock:", block)?,
            )
        })
        .class_method(
            "detachNewThreadSelector:toTarget:withObject:",
            |context: &Context, class: Id, selector: Selector, target: Id, argument: Id| {
                let thread = context.send(class, "alloc", ())?;
                detach(
                    context,
                    context.send(
                        thread,
                        "initWithTarget:selector:object:",
                        (target, selector, argument),
                    )?,
                )
            },
        )
        .method("initWithBlock:", |context: &Context, this: Id, block: Id| {
            let target = copy_required_block(context, block, "-[NSThread initWithBlock:]")?;
            initialize(context, this, Body { target, ..Body::default() })
        })
        .method(
            "initWithTarget:selector:object:",
            |context: &Context, this: Id, target: Id, selector: Selector, argument: Id| {
                let (target, argument) = (context.retain(target)?, context.retain(argument)?);
                initialize(context, this, Body { target, selector: Some(selector), argument })
            },
        )
        .method("threadDictionary", |context: &Context, this: Id| {
            get_thread_object(context, this, "NSMutableDictionary", |it| &mut it.dictionary)
        })
        .method("isMainThread", move |context: &Context, this: Id| Ok(is_main(context, this)))
        .method("isExecuting", move |context: &Context, this: Id| {
            Ok(is_main(context, this) || has_phase(context, this, Phase::Executing)?)
        })
        .method("isFinished", move |context: &Context, this: Id| {
            has_phase(context, this, Phase::Finished)
        })
        .method("isCancelled", is_cancelled)
        .method("cancel", |context: &Context, this: Id| {
            context.write(this, Synchronized, |it| *it = Cancellation(true))
        })
        .method("start", start)
        .method("main", |context: &Context, this: Id| {
            match context.read(this, Synchronized, Body::clone)? {
                Body { target: Id::NIL, .. } => Ok(()),
                Body { target, selector: None, .. } => context.call_block(target, ()),
                Body { target, selector: Some(selector), argument } => {
                    context.send_selector(target, selector, argument)
                }
            }
        });
}

fn initialize(context: &Context, this: Id, body: Body) -> Run<Id> {
    let this: Id = context.send(this, "init", ())?;
    context.write(this, Synchronized, |it| *it = body).map(|()| this)
}

fn is_cancelled(context: &Context, this: Id) -> Run<bool> {
    context.read(this, Synchronized, |it: &Cancellation| it.0)
}

fn sleep(context: &Context, deadline: Option<u64>) -> Run {
    match deadline {
        Some(deadline) => sleep_until(context.host, deadline),
        None => Err(context.report_unsupported("sleeping until the distant future")),
    }
}

/// Starts a +1 thread, and releases it.
fn detach(context: &Context, thread: Id) -> Run {
    release_after(context, context.send(thread, "start", ()), &[thread])
}

fn start(context: &Context, this: Id) -> Run {
    let is_new = context.write(this, Synchronized, |it: &mut Phase| {
        let is_new = *it == Phase::Created;
        *it = if is_new { Phase::Starting } else { *it };
        is_new
    })?;
    if !is_new || this == context.get_singleton(MAIN_THREAD) {
        return Err(raise_invalid_argument(
            context,
            "-[NSThread start]: attempt to start the thread again",
        ));
    }
    context.with_local(8, |handle| {
        let arguments =
            (handle, Pointer::NULL, get_function(context, START_FUNCTION), context.retain(this)?);
        context.call(get_function(context, "pthread_create"), arguments)
    })
}

fn get_function(context: &Context, name: &str) -> Pointer {
    context.find_function(name).expect("the library defines it")
}

/// The start routine of a +1 thread.
fn run_thread(context: &Context, this: Id) -> Run {
    set_current_thread(context, this)?;
    if !is_cancelled(context, this)? {
        context.write(this, Synchronized, |it| *it = Phase::Executing)?;
        context.with_pool(|| context.send::<()>(this, "main", ()))?;
    }
    Ok(())
}

/// Ends the running thread's `NSThread`, and the timers and ports of its run loop.
fn end_thread(context: &Context) -> Run {
    let this = get_current_thread(context)?;
    context.with_pool(|| {
        let center: Id =
            context.send(context.get_library_class("NSNotificationCenter"), "defaultCenter", ())?;
        context.send::<()>(
            center,
            "postNotificationName:object:",
            (context.get_literal(EXIT_NOTIFICATION), this),
        )?;
        context.write(this, Synchronized, |it| *it = Phase::Finished)?;
        let body = context.write(this, Synchronized, std::mem::take::<Body>)?;
        release_after(context, Ok(()), &[body.target, body.argument])?;
        let run_loop = context.read(this, Synchronized, |it: &ThreadObjects| it.run_loop)?;
        if !run_loop.is_nil() {
            timers::invalidate_matching(context, run_loop, &|_| Ok(true))?;
            run_loops::remove_ports(context, run_loop)?;
        }
        Ok(())
    })?;
    set_current_thread(context, Id::NIL)?;
    context.release(this)
}
