//! `NSRunLoop` and `CFRunLoop`. A run loop is a manual queue, whose jobs are its timers and sources.

use archeck_base::Queue;
use archeck_llvm::{Context, Id, Library, MAIN_RUN_LOOP, Variable};
use archeck_objc::Run;
use archeck_objc::clock::{get_time, with_timeout};
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::dispatch::{self, QueueKind, dispatch_async, list_current_queues};
use archeck_objc::frames::record_library_step;
use archeck_objc::run_loop::{Timeout, run_queued_jobs, wait_for_jobs};
use archeck_reference::Value;

use super::current_thread::{get_current_run_loop, is_main_thread};
use super::properties::{copy_required_block, list_items};
use crate::exceptions::raise_invalid_argument;
use crate::text::read_text;
use crate::time::{get_deadline, get_deadline_after};

const DEFAULT_MODE: &str = "kCFRunLoopDefaultMode";
const COMMON_MODES: &str = "kCFRunLoopCommonModes";

#[derive(Default, Hash)]
pub(super) struct RunLoop {
    /// The valid timers, whose counts [`archeck_objc::run_loop`] holds.
    pub timers: Vec<ScheduledTimer>,
    ports: Vec<Id>,
    /// The blocks that are waiting to be performed.
    block_count: u32,
    /// Whether a selector was ever performed on its thread. Foundation never removes that source.
    pub has_perform_source: bool,
    /// Innermost last.
    pub activations: Vec<Activation>,
}

#[derive(Hash)]
pub(super) struct ScheduledTimer {
    pub timer: Id,
    /// The block that will fire it, or nil.
    pub firing: Value,
}

/// One call that runs the loop.
#[derive(Clone, Copy, Default, Hash)]
pub(super) struct Activation {
    is_stopped: bool,
    has_handled_source: bool,
}

impl Contents for RunLoop {
    fn visit_references(&self, references: &mut References<'_>) {
        self.timers.iter().for_each(|it| references.add(Strength::Unowned, "timers", it.timer));
        self.ports.iter().for_each(|&port| references.add(Strength::Strong, "ports", port));
    }
}

impl RunLoop {
    fn is_empty(&self) -> bool {
        let has_sources = self.has_perform_source || !self.ports.is_empty();
        self.timers.is_empty() && self.block_count == 0 && !has_sources
    }

    pub fn record_source(&mut self) {
        self.activations.last_mut().into_iter().for_each(|it| it.has_handled_source = true);
    }
}

/// `CFRunLoopRunResult`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Finished = 1,
    Stopped,
    TimedOut,
    HandledSource,
}

pub(super) fn define(library: &mut Library) {
    let get_main = |context: &Context| Ok(context.get_singleton(MAIN_RUN_LOOP));
    library
        .class("NSRunLoop", Some("NSObject"))
        .class_method("currentRunLoop", |context: &Context, _: Id| get_current_run_loop(context))
        .class_method("mainRunLoop", move |context: &Context, _: Id| get_main(context))
        .method("getCFRunLoop", |_: &Context, this: Id| Ok(this))
        .method("currentMode", get_current_mode)
        .method("run", |context: &Context, this: Id| run_until_deadline(context, this, None))
        .method("runUntilDate:", |context: &Context, this: Id, date: Id| {
            run_until_deadline(context, this, get_limit(context, date)?)
        })
        .method("runMode:beforeDate:", run_once)
        .method(
            "acceptInputForMode:beforeDate:",
            |context: &Context, this: Id, mode: Id, date: Id| {
                run_once(context, this, mode, date).map(drop)
            },
        )
        .method("addPort:forMode:", add_port)
        .method("removePort:forMode:", remove_port)
        .method("performBlock:", perform_block)
        .method("performInModes:block:", |context: &Context, this: Id, modes: Id, block: Id| {
            check_modes(context, modes).and_then(|()| perform_block(context, this, block))
        });
    library.class("NSPort", Some("NSObject")).class_method("port", |context: &Context, _: Id| {
        context.autorelease(context.create_library_instance("NSMachPort")?)
    });
    library.class("NSMachPort", Some("NSPort"));
    library
        .singleton(MAIN_RUN_LOOP, "NSRunLoop")
        .variable("NSDefaultRunLoopMode", Variable::String(DEFAULT_MODE))
        .variable("NSRunLoopCommonModes", Variable::String(COMMON_MODES))
        .variable(DEFAULT_MODE, Variable::String(DEFAULT_MODE))
        .variable(COMMON_MODES, Variable::String(COMMON_MODES))
        .function("CFRunLoopGetCurrent", get_current_run_loop)
        .function("CFRunLoopGetMain", get_main)
        .function("CFRunLoopRun", run_until_stopped)
        .function("CFRunLoopStop", stop)
        .function("CFRunLoopWakeUp", wake_up)
        .function(
            "CFRunLoopRunInMode",
            |context: &Context, mode: Id, seconds: f64, is_once: bool| {
                check_mode(context, mode)?;
                let timeout =
                    get_deadline_after(context, seconds)?.map_or(Timeout::Never, Timeout::At);
                run_mode(context, timeout, is_once).map(|outcome| outcome as i32)
            },
        )
        .function("CFRunLoopPerformBlock", |context: &Context, this: Id, mode: Id, block: Id| {
            match context.is_kind_of(mode, context.get_library_class("NSArray"))? {
                true => check_modes(context, mode)?,
                false => check_mode(context, mode)?,
            }
            perform_block(context, this, block)
        });
}

/// Accepts the default mode and the common modes, which are treated as one.
pub(super) fn check_mode(context: &Context, mode: Id) -> Run {
    match read_text(context, mode)?.as_str() {
        DEFAULT_MODE | COMMON_MODES => Ok(()),
        _ if mode.is_nil() => Err(raise_invalid_argument(context, "the run loop mode is nil")),
        name => Err(context.report_unsupported(format!("the run loop mode `{name}`"))),
    }
}

pub(super) fn check_modes(context: &Context, modes: Id) -> Run {
    match list_items(context, modes)? {
        modes if modes.is_empty() => {
            Err(context.report_unsupported("an empty list of run loop modes"))
        }
        modes => modes.into_iter().try_for_each(|mode| check_mode(context, mode)),
    }
}

pub(super) fn get_queue(context: &Context, run_loop: Id) -> Queue {
    let queue = dispatch::get_custom_queue(context.get_value(run_loop));
    dispatch::create_queue(context.host, queue, QueueKind::Manual, "run loop");
    queue
}

/// Makes a run loop that is waiting test its conditions again.
pub fn wake_up(context: &Context, run_loop: Id) -> Run {
    let job = context.create_block(&[], &[], |_, _| Ok(()))?;
    dispatch_async(context.host, get_queue(context, run_loop), context.get_value(job), false)
}

/// Removes a timer or a source with `remove`, and ends the wait of a run loop that is then empty.
pub(super) fn remove_item<T: std::hash::Hash>(
    context: &Context,
    run_loop: Id,
    remove: impl FnOnce(&mut RunLoop) -> T,
) -> Run<T> {
    let (item, must_wake) = context.write(run_loop, Synchronized, |it: &mut RunLoop| {
        (remove(it), it.is_empty() && !it.activations.is_empty())
    })?;
    if must_wake && run_loop != context.get_singleton(MAIN_RUN_LOOP) {
        wake_up(context, run_loop)?;
    }
    Ok(item)
}

fn add_port(context: &Context, this: Id, port: Id, mode: Id) -> Run {
    check_mode(context, mode)?;
    context.retain(port)?;
    let is_new = context.write(this, Synchronized, |it: &mut RunLoop| {
        let is_new = !port.is_nil() && !it.ports.contains(&port);
        it.ports.extend(is_new.then_some(port));
        is_new
    })?;
    if is_new { Ok(()) } else { context.release(port) }
}

fn remove_port(context: &Context, this: Id, port: Id, mode: Id) -> Run {
    check_mode(context, mode)?;
    let removed =
        remove_item(context, this, |it| it.ports.extract_if(.., |it| *it == port).next())?;
    context.release(removed.unwrap_or_default())
}

fn perform_block(context: &Context, this: Id, block: Id) -> Run {
    let block = copy_required_block(context, block, "-[NSRunLoop performBlock:]")?;
    let job = context.create_block(&[block], &[this.0], |context, job| {
        context.write(Id(job.words[0]), Synchronized, |it: &mut RunLoop| it.block_count -= 1)?;
        context.call_block(job.objects[0], ())
    })?;
    context.write(this, Synchronized, |it: &mut RunLoop| it.block_count += 1)?;
    dispatch_async(context.host, get_queue(context, this), context.get_value(job), false)
}

fn stop(context: &Context, this: Id) -> Run {
    let is_running = context.write(this, Synchronized, |it: &mut RunLoop| {
        it.activations.last_mut().map(|it| it.is_stopped = true).is_some()
    })?;
    let suffix = if is_running { "" } else { ", which is not running" };
    record_library_step(context.host, context.get_value(this), |it| format!("stops {it}{suffix}"));
    if is_running { wake_up(context, this) } else { Ok(()) }
}

fn get_current_mode(context: &Context, this: Id) -> Run<Id> {
    // After `main` has returned, the main thread runs jobs with no activation.
    let is_in_job = list_current_queues(context.host).into_iter().any(|queue| {
        queue == get_queue(context, this)
            || queue == Queue::Main && this == context.get_singleton(MAIN_RUN_LOOP)
    });
    let is_idle = context.read(this, Synchronized, |it: &RunLoop| it.activations.is_empty())?;
    Ok(if is_idle && !is_in_job { Id::NIL } else { context.get_literal(DEFAULT_MODE) })
}

/// Whether the current run loop also runs the main queue, which is not reentrant.
fn serves_main_queue(context: &Context) -> bool {
    is_main_thread(context) && !list_current_queues(context.host).contains(&Queue::Main)
}

/// Whether a run that nothing stops is the rest of the program, and not a hang.
fn ends_program(context: &Context) -> bool {
    serves_main_queue(context) && !context.is_test()
}

/// The deadline for a limit date. Nil is in the past.
fn get_limit(context: &Context, date: Id) -> Run<Option<u64>> {
    if date.is_nil() { Ok(Some(0)) } else { get_deadline(context, date) }
}

/// Runs the current run loop until `is_done` holds, and returns false if `timeout` comes first.
/// Another thread that makes it hold must then call [`wake_up`].
pub fn run_until(
    context: &Context,
    timeout: Timeout,
    is_done: &dyn Fn() -> Run<bool>,
) -> Run<bool> {
    let run = || run_iterations(context, timeout, is_done);
    if let Timeout::At(time) = timeout { with_timeout(context.host, time, run) } else { run() }
}

fn run_iterations(
    context: &Context,
    timeout: Timeout,
    is_done: &dyn Fn() -> Run<bool>,
) -> Run<bool> {
    let (host, this) = (context.host, get_current_run_loop(context)?);
    let (queue, serves_main_queue) = (get_queue(context, this), serves_main_queue(context));
    let queues = [serves_main_queue.then_some(Queue::Main), Some(queue)];
    context
        .write(this, Synchronized, |it: &mut RunLoop| it.activations.push(Activation::default()))?;
    let mut result = is_done();
    while result == Ok(false) && wait_for_jobs(host, queues, timeout)? {
        if serves_main_queue && run_queued_jobs(host, Queue::Main)? {
            context.write(this, Synchronized, RunLoop::record_source)?;
        }
        run_queued_jobs(host, queue)?;
        result = is_done();
        if matches!(timeout, Timeout::At(deadline) if get_time(host)? >= deadline) {
            break;
        }
    }
    context.write(this, Synchronized, |it: &mut RunLoop| _ = it.activations.pop())?;
    result
}

/// `CFRunLoopRunInMode`.
fn run_mode(context: &Context, timeout: Timeout, returns_after_source: bool) -> Run<Outcome> {
    let (this, serves_main_queue) = (get_current_run_loop(context)?, serves_main_queue(context));
    let outcome = std::cell::Cell::new(Outcome::TimedOut);
    run_until(context, timeout, &|| {
        let read =
            |it: &RunLoop| (it.activations.last().copied().unwrap_or_default(), it.is_empty());
        let (activation, is_empty) = context.read(this, Synchronized, read)?;
        outcome.set(match activation {
            Activation { has_handled_source: true, .. } if returns_after_source => {
                Outcome::HandledSource
            }
            Activation { is_stopped: true, .. } => Outcome::Stopped,
            _ if is_empty && !serves_main_queue => Outcome::Finished,
            _ => return Ok(false),
        });
        Ok(true)
    })?;
    Ok(outcome.get())
}

fn check_current(context: &Context, this: Id) -> Run {
    match this == get_current_run_loop(context)? {
        true => Ok(()),
        false => Err(context.report_unsupported("running the run loop of another thread")),
    }
}

fn run_once(context: &Context, this: Id, mode: Id, date: Id) -> Run<bool> {
    check_current(context, this)?;
    check_mode(context, mode)?;
    if !serves_main_queue(context) && context.read(this, Synchronized, RunLoop::is_empty)? {
        return Ok(false);
    }
    let timeout = get_limit(context, date)?.map_or(Timeout::Never, Timeout::At);
    run_mode(context, timeout, true).map(|_| true)
}

/// `runUntilDate:`, which `CFRunLoopStop` does not end.
fn run_until_deadline(context: &Context, this: Id, deadline: Option<u64>) -> Run {
    check_current(context, this)?;
    if deadline.is_none() && ends_program(context) {
        return Err(context.finish_program());
    }
    let timeout = deadline.map_or(Timeout::Never, Timeout::At);
    while run_mode(context, timeout, false)? == Outcome::Stopped {}
    Ok(())
}

fn run_until_stopped(context: &Context) -> Run {
    let timeout = if ends_program(context) { Timeout::Completion } else { Timeout::Never };
    match run_mode(context, timeout, false)? {
        Outcome::TimedOut => Err(context.finish_program()),
        _ => Ok(()),
    }
}

/// Releases the ports of a run loop whose thread is ending.
pub(super) fn remove_ports(context: &Context, this: Id) -> Run {
    let ports =
        context.write(this, Synchronized, |it: &mut RunLoop| std::mem::take(&mut it.ports))?;
    ports.into_iter().try_for_each(|port| context.release(port))
}
