//! Timer and data sources.
//!
//! Only the program retains a source, so its last release stops it. The state is kept by a driver: a
//! block that the source, its jobs and its timer retain, and that runs the handlers on the target queue.

use std::hash::Hash;
use std::mem::take;

use archeck_llvm::{Context, Id, Library, LibraryBlock, Pointer, Variable};
use archeck_objc::contents::{self, Contents, References, Sharing, Strength};
use archeck_objc::frames::record_library_step;
use archeck_objc::{Run, clock, dispatch};

use super::attachments::{Attachments, check_resumed, finalize, find_target};
use super::identity::{
    SOURCE, check_class, check_queue, get_default_queue, get_queue, require, run_as_queue,
};
use super::submission::{copy_work, submit};
use super::time::get_deadline;

/// The word in each `dispatch_source_type_t`.
const TIMER: u64 = 0;
const DATA_ADD: u64 = 1;
const DATA_OR: u64 = 2;
const DATA_REPLACE: u64 = 3;

/// The indexes of the handlers.
const EVENT: usize = 0;
const CANCEL: usize = 1;
const REGISTRATION: usize = 2;

#[derive(Clone, Copy, Default, Hash)]
struct Source {
    driver: Id,
    kind: u64,
    mask: u64,
}

impl Contents for Source {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "handlers", self.driver);
    }
}

#[derive(Default, Hash)]
struct Driver {
    handlers: [Id; 3],
    /// The handlers to release when the current run ends, since it may be calling them.
    retired_handlers: Vec<Id>,
    /// What has been merged since the last event, and that event's data.
    pending_data: u64,
    event_data: u64,
    deadline: Option<u64>,
    interval: Option<u64>,
    is_cancelled: bool,
    is_released: bool,
    is_running: bool,
    /// Whether a run is queued, or is to be when the current one ends.
    needs_run: bool,
}

impl Contents for Driver {
    fn visit_references(&self, references: &mut References<'_>) {
        let names = ["event handler", "cancel handler", "registration handler"];
        let retired = self.retired_handlers.iter().map(|it| (it, "handler"));
        for (&handler, name) in self.handlers.iter().zip(names).chain(retired) {
            references.add(Strength::Strong, name, handler);
        }
    }
}

impl Driver {
    fn is_stopped(&self) -> bool {
        self.is_cancelled || self.is_released
    }

    fn replace_handler(&mut self, index: usize, handler: Id) -> Id {
        let old = std::mem::replace(&mut self.handlers[index], handler);
        self.retired_handlers.extend((!old.is_nil()).then_some(old));
        old
    }

    /// The next handler to call, which may be nil, with all the events up to `now` coalesced.
    fn take_handler(&mut self, now: u64) -> Id {
        if self.is_stopped() {
            let handlers =
                [EVENT, CANCEL, REGISTRATION].map(|it| self.replace_handler(it, Id::NIL));
            return if self.is_cancelled { handlers[CANCEL] } else { Id::NIL };
        }
        if !self.handlers[REGISTRATION].is_nil() {
            self.needs_run = true;
            return self.replace_handler(REGISTRATION, Id::NIL);
        }
        if let Some(deadline) = self.deadline.filter(|&it| it <= now) {
            self.pending_data = self.interval.map_or(0, |it| (now - deadline) / it) + 1;
            self.deadline = self
                .interval
                .and_then(|it| deadline.checked_add(it.checked_mul(self.pending_data)?));
        }
        if self.pending_data == 0 {
            return Id::NIL;
        }
        self.event_data = take(&mut self.pending_data);
        self.handlers[EVENT]
    }
}

pub fn define(library: &mut Library) {
    library.category(SOURCE).method("dealloc", |context: &Context, this: Id| {
        let driver = get_source(context, this)?.driver;
        check_resumed(context, this, driver)?;
        update_and_wake(context, driver, |it| it.is_released = true)?;
        context.dispose(this)
    });
    for (name, function_name, index) in [
        ("dispatch_source_set_event_handler", "dispatch_source_set_event_handler_f", EVENT),
        ("dispatch_source_set_cancel_handler", "dispatch_source_set_cancel_handler_f", CANCEL),
        (
            "dispatch_source_set_registration_handler",
            "dispatch_source_set_registration_handler_f",
            REGISTRATION,
        ),
    ] {
        library
            .function(name, move |context: &Context, source: Id, block: Id| {
                let handler = if block.is_nil() { block } else { copy_work(context, block.0, 0)? };
                set_handler(context, get_source(context, source)?.driver, index, handler)
            })
            .function(function_name, move |context: &Context, source: Id, function: u64| {
                let driver = get_source(context, source)?.driver;
                let handler = match function {
                    0 => Id::NIL,
                    _ => context.create_block(&[], &[function, driver.0], call_with_context)?,
                };
                set_handler(context, driver, index, handler)
            });
    }
    library
        .variable("_dispatch_source_type_timer", Variable::Bits(TIMER))
        .variable("_dispatch_source_type_data_add", Variable::Bits(DATA_ADD))
        .variable("_dispatch_source_type_data_or", Variable::Bits(DATA_OR))
        .variable("_dispatch_source_type_data_replace", Variable::Bits(DATA_REPLACE))
        .function("dispatch_source_create", create_source)
        .function("dispatch_source_set_timer", set_timer)
        .function("dispatch_source_merge_data", merge_data)
        .function("dispatch_source_cancel", |context: &Context, source: Id| {
            // The cancel handler may release the source before this returns.
            let driver = context.retain(get_source(context, source)?.driver)?;
            record_library_step(context.host, context.get_value(source), |it| {
                format!("cancels {it}")
            });
            update_and_wake(context, driver, |it| it.is_cancelled = true)?;
            context.release(driver)
        })
        .function("dispatch_source_testcancel", |context: &Context, source: Id| {
            let driver = get_source(context, source)?.driver;
            context.read(driver, Sharing::Synchronized, |it: &Driver| i64::from(it.is_cancelled))
        })
        .function("dispatch_source_get_data", |context: &Context, source: Id| {
            let driver = get_source(context, source)?.driver;
            context.read(driver, Sharing::Synchronized, |it: &Driver| it.event_data)
        })
        .function("dispatch_source_get_mask", |context: &Context, source: Id| {
            Ok(get_source(context, source)?.mask)
        })
        .function("dispatch_source_get_handle", |context: &Context, source: Id| {
            get_source(context, source).map(|_| 0u64)
        });
}

fn create_source(context: &Context, kind: Pointer, handle: u64, mask: u64, queue: Id) -> Run<Id> {
    let kind = context.load(kind)?;
    if handle != 0 || mask > u64::from(kind == TIMER) || kind > DATA_REPLACE {
        return Ok(Id::NIL);
    }
    let queue = if queue.is_nil() { get_default_queue(context) } else { queue };
    check_queue(context, queue)?;
    let targets = vec![context.retain(queue)?];
    let driver = context.create_block(&[], &[], run_driver)?;
    context.write(driver, Sharing::Immutable, |it| {
        *it = Attachments { targets, is_inactive: true, ..Attachments::default() }
    })?;
    let this = context.create_library_instance(SOURCE)?;
    context.write(this, Sharing::Immutable, |it| *it = Source { driver, kind, mask }).map(|()| this)
}

fn get_source(context: &Context, source: Id) -> Run<Source> {
    check_class(context, source, SOURCE)?;
    context.read(source, Sharing::Immutable, |it: &Source| *it)
}

/// The driver of a dispatch object, if that is a source.
pub fn find_driver(context: &Context, object: Id) -> Option<Id> {
    let driver =
        contents::read_in_step(context.host, context.get_value(object), |it: &Source| it.driver);
    (!driver.is_nil()).then_some(driver)
}

fn update<T: Hash>(context: &Context, driver: Id, change: impl FnOnce(&mut Driver) -> T) -> Run<T> {
    context.write(driver, Sharing::Synchronized, change)
}

fn update_and_wake(context: &Context, driver: Id, change: impl FnOnce(&mut Driver)) -> Run {
    update(context, driver, change)?;
    wake(context, driver)
}

/// The target queue, unless the source is suspended or inactive.
fn find_active_target(context: &Context, driver: Id) -> Run<Option<Id>> {
    context.read(driver, Sharing::Synchronized, |it: &Attachments| {
        it.targets.last().copied().filter(|_| !it.is_suspended())
    })
}

/// Makes the driver run after a change to its state. Resuming a source wakes it too.
pub fn wake(context: &Context, driver: Id) -> Run {
    let Some(target) = find_active_target(context, driver)? else { return Ok(()) };
    if update(context, driver, |it| !std::mem::replace(&mut it.needs_run, true) && !it.is_running)?
    {
        submit(context, target, context.retain(driver)?, false)?;
    }
    Ok(())
}

fn set_handler(context: &Context, driver: Id, index: usize, handler: Id) -> Run {
    let (retired, is_stopped) = update(context, driver, |it| {
        it.replace_handler(index, handler);
        (if it.is_running { Vec::new() } else { take(&mut it.retired_handlers) }, it.is_stopped())
    })?;
    if is_stopped {
        wake(context, driver)?;
    }
    retired.into_iter().try_for_each(|it| context.release(it))
}

fn call_with_context(context: &Context, captures: &LibraryBlock) -> Run {
    let (function, driver) = (Pointer(captures.words[0]), Id(captures.words[1]));
    context.call(
        function,
        context.read(driver, Sharing::Synchronized, |it: &Attachments| it.data.pointer)?,
    )
}

/// The leeway needs no model: a handler may always be delayed.
fn set_timer(context: &Context, source: Id, start: u64, interval: u64) -> Run {
    let Source { driver, kind, .. } = get_source(context, source)?;
    require(context, kind == TIMER, source, "is given a timer, and is no timer source")?;
    let deadline = get_deadline(context, start)?;
    let interval = (interval < i64::MAX as u64).then_some(interval.max(1));
    update_and_wake(context, driver, |it| (it.deadline, it.interval) = (deadline, interval))
}

fn merge_data(context: &Context, source: Id, value: u64) -> Run {
    let Source { driver, kind, .. } = get_source(context, source)?;
    require(context, kind != TIMER, source, "is given data, and is no data source")?;
    update_and_wake(context, driver, |it| {
        it.pending_data = match kind {
            DATA_ADD => it.pending_data.wrapping_add(value),
            DATA_OR => it.pending_data | value,
            _ => value,
        }
    })
}

/// Calls at most one handler, and sets the timer. A timer's job may overlap another, and then defers to it.
fn run_driver(context: &Context, _: &LibraryBlock) -> Run {
    let driver = Id(context.arguments[0]);
    let was_running = update(context, driver, |it| {
        it.needs_run = it.is_running;
        std::mem::replace(&mut it.is_running, true)
    })?;
    if was_running {
        return Ok(());
    }
    dispatch::cancel_timer(context.host, context.get_value(driver))?;
    if let Some(target) = find_active_target(context, driver)? {
        let (host, queue) = (context.host, get_queue(context, target));
        if dispatch::list_current_queues(host).first() == Some(&queue) {
            run_handler(context, driver, target)?;
        } else {
            update(context, driver, |it| it.needs_run = true)?;
        }
    }
    let (needs_run, retired) = update(context, driver, |it| {
        it.is_running = false;
        (it.needs_run, take(&mut it.retired_handlers))
    })?;
    if needs_run {
        submit(context, find_target(context, driver)?, context.retain(driver)?, false)?;
    }
    retired.into_iter().try_for_each(|it| context.release(it))
}

fn run_handler(context: &Context, driver: Id, target: Id) -> Run {
    let (now, queue) = (clock::get_time(context.host)?, get_queue(context, target));
    let (handler, is_released) =
        update(context, driver, |it| (it.take_handler(now), it.is_released))?;
    if !handler.is_nil() {
        let nominal_queue = if target.is_counted() { get_default_queue(context) } else { target };
        run_as_queue(context, nominal_queue, || context.call_block(handler, ()))?;
    }
    if is_released {
        return finalize(context, driver);
    }
    let timer = context.read(driver, Sharing::Synchronized, |it: &Driver| {
        it.deadline.filter(|_| !it.is_stopped()).zip(Some(it.interval.is_some()))
    })?;
    let Some((deadline, is_repeating)) = timer else { return Ok(()) };
    let block = context.get_value(context.retain(driver)?);
    dispatch::dispatch_after(context.host, deadline, queue, block, is_repeating)
}
