//! `NSTimer`. Each firing is a block that the clock submits to the run loop's queue.
//!
//! The run loop's lock guards the state of every timer.

use archeck_llvm::{Context, Id, Library, LibraryBlock, Selector};
use archeck_objc::Run;
use archeck_objc::clock::get_time;
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::contents::{Contents, References, Strength, TimerTarget};
use archeck_objc::dispatch::{cancel_timer, dispatch_after};
use archeck_objc::run_loop::{add_timer, remove_timer, with_run_loop_lock};
use archeck_reference::{ObjectId, Value};

use super::current_thread::get_current_run_loop;
use super::properties::{copy_required_block, define_scalar, record_step, release_after};
use super::run_loops::{RunLoop, ScheduledTimer, check_mode, get_queue, remove_item};
use crate::exceptions::raise_invalid_argument;
use crate::time::{convert_to_deadline, create_date, get_deadline, get_deadline_after};

/// What Foundation uses for an interval that is not positive, in seconds.
const MIN_INTERVAL: f64 = 0.0001;

/// What a timer does with its target.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Action {
    #[default]
    CallBlock,
    Invoke,
    /// Sends the selector with the timer.
    Send(Selector),
    /// Sends the selector with the user info, for a delayed `performSelector:`.
    Perform(Selector),
}

#[derive(Clone, Copy, Default, Hash)]
struct Timer {
    action: Action,
    is_valid: bool,
    /// The bits of its interval in seconds, which is 0 unless it repeats.
    interval: u64,
    /// Nothing stands for the distant future.
    fire_time: Option<u64>,
    run_loop: Id,
}

impl Contents for Timer {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "runLoop", self.run_loop);
    }
}

/// What a timer does, with a +1 target and a +1 user info.
pub struct Callback(pub Action, pub Id, pub Id);

pub fn define(library: &mut Library) {
    let mut class = library.class("NSTimer", Some("NSObject"));
    for (is_scheduled, [with_target, with_invocation, with_block]) in [
        (
            false,
            [
                "timerWithTimeInterval:target:selector:userInfo:repeats:",
                "timerWithTimeInterval:invocation:repeats:",
                "timerWithTimeInterval:repeats:block:",
            ],
        ),
        (
            true,
            [
                "scheduledTimerWithTimeInterval:target:selector:userInfo:repeats:",
                "scheduledTimerWithTimeInterval:invocation:repeats:",
                "scheduledTimerWithTimeInterval:repeats:block:",
            ],
        ),
    ] {
        let create = move |context: &Context, class: Id, interval: f64, repeats, callback| {
            let (timer, delay) = (context.create_instance(class)?, clamp_interval(interval));
            initialize(
                context,
                timer,
                get_deadline_after(context, delay)?,
                repeats,
                delay,
                callback,
            )?;
            if is_scheduled {
                schedule(context, get_current_run_loop(context)?, timer)?;
            }
            context.autorelease(timer)
        };
        class
            .class_method(
                with_target,
                move |context: &Context,
                      class: Id,
                      interval: f64,
                      target: Id,
                      selector: Selector,
                      user_info: Id,
                      repeats: bool| {
                    create(
                        context,
                        class,
                        interval,
                        repeats,
                        retain_target(context, Action::Send(selector), target, user_info)?,
                    )
                },
            )
            .class_method(
                with_invocation,
                move |context: &Context,
                      class: Id,
                      interval: f64,
                      invocation: Id,
                      repeats: bool| {
                    context.send::<()>(invocation, "retainArguments", ())?;
                    create(
                        context,
                        class,
                        interval,
                        repeats,
                        retain_target(context, Action::Invoke, invocation, Id::NIL)?,
                    )
                },
            )
            .class_method(
                with_block,
                move |context: &Context, class: Id, interval: f64, repeats: bool, block: Id| {
                    create(context, class, interval, repeats, copy_block(context, block)?)
                },
            );
    }
    define_scalar(&mut class, "tolerance", "setTolerance:", 0f64);
    class
        .method(
            "initWithFireDate:interval:repeats:block:",
            |context: &Context, this: Id, date: Id, interval: f64, repeats: bool, block: Id| {
                initialize(
                    context,
                    this,
                    get_deadline(context, date)?,
                    repeats,
                    interval,
                    copy_block(context, block)?,
                )
            },
        )
        .method(
            "initWithFireDate:interval:target:selector:userInfo:repeats:",
            |context: &Context,
             this: Id,
             date: Id,
             interval: f64,
             target: Id,
             selector: Selector,
             user_info: Id,
             repeats: bool| {
                let callback = retain_target(context, Action::Send(selector), target, user_info)?;
                initialize(context, this, get_deadline(context, date)?, repeats, interval, callback)
            },
        )
        .method("fire", |context: &Context, this: Id| {
            fire(context, with_run_loop_lock(context.host, || retain_for_firing(context, this))?)
                .map(drop)
        })
        .method("invalidate", invalidate)
        .method("isValid", |context: &Context, this: Id| Ok(read_timer(context, this)?.is_valid))
        .method("timeInterval", |context: &Context, this: Id| {
            Ok(f64::from_bits(read_timer(context, this)?.interval))
        })
        .method("userInfo", |context: &Context, this: Id| {
            let retain = || context.retain(read_target(context, this)?.1);
            context.autorelease(with_run_loop_lock(context.host, retain)?)
        })
        .method("fireDate", |context: &Context, this: Id| {
            match read_timer(context, this)?.fire_time {
                Some(time) => context.autorelease(create_date(context, time)?),
                None => context.send(context.get_library_class("NSDate"), "distantFuture", ()),
            }
        })
        .method("setFireDate:", |context: &Context, this: Id, date: Id| {
            let time = get_deadline(context, date)?;
            with_run_loop_lock(context.host, || set_fire_time(context, this, time))
        });
    let add = |context: &Context, run_loop: Id, timer: Id, mode: Id| {
        check_mode(context, mode).and_then(|()| schedule(context, run_loop, timer))
    };
    library.category("NSRunLoop").method("addTimer:forMode:", add);
    library.function(
        "CFRunLoopTimerCreateWithHandler",
        // Core Foundation ignores a timer's flags and order.
        |context: &Context, _: Id, seconds: f64, interval: f64, _: (u64, i64), block: Id| {
            let (timer, callback) =
                (context.create_library_instance("NSTimer")?, copy_block(context, block)?);
            initialize(
                context,
                timer,
                convert_to_deadline(seconds),
                interval > 0.0,
                interval,
                callback,
            )
        },
    );
    library.function("CFRunLoopAddTimer", add).function("CFRunLoopTimerInvalidate", invalidate);
}

fn clamp_interval(interval: f64) -> f64 {
    if interval > 0.0 { interval } else { MIN_INTERVAL }
}

pub fn retain_target(
    context: &Context,
    action: Action,
    target: Id,
    user_info: Id,
) -> Run<Callback> {
    Ok(Callback(action, context.retain(target)?, context.retain(user_info)?))
}

fn copy_block(context: &Context, block: Id) -> Run<Callback> {
    Ok(Callback(Action::CallBlock, copy_required_block(context, block, "NSTimer")?, Id::NIL))
}

pub fn initialize(
    context: &Context,
    this: Id,
    fire_time: Option<u64>,
    repeats: bool,
    interval: f64,
    Callback(action, target, user_info): Callback,
) -> Run<Id> {
    let interval = if repeats { clamp_interval(interval).to_bits() } else { 0 };
    let timer = Timer { action, is_valid: true, interval, fire_time, run_loop: Id::NIL };
    let [target, user_info] = [target, user_info].map(|it| context.get_value(it));
    context.write(this, Synchronized, |it| *it = timer)?;
    context.write(this, Synchronized, |it| *it = TimerTarget { target, user_info }).map(|()| this)
}

fn read_timer(context: &Context, this: Id) -> Run<Timer> {
    context.read(this, Synchronized, Timer::clone)
}

/// A timer's target and user info, at +0.
fn read_target(context: &Context, this: Id) -> Run<(Id, Id)> {
    let values = context.read(this, Synchronized, |it: &TimerTarget| (it.target, it.user_info))?;
    Ok((context.get_id(values.0), context.get_id(values.1)))
}

fn get_object_id(context: &Context, timer: Id) -> Run<ObjectId> {
    match context.get_value(timer) {
        Value::Object(id) => Ok(id),
        _ => Err(raise_invalid_argument(
            context,
            format!("{} is not a timer", context.get_label(timer)),
        )),
    }
}

/// Adds a timer to a run loop, unless it is invalid or has one.
pub fn schedule(context: &Context, run_loop: Id, this: Id) -> Run {
    let id = get_object_id(context, this)?;
    with_run_loop_lock(context.host, || {
        let timer = read_timer(context, this)?;
        if !timer.is_valid || !timer.run_loop.is_nil() {
            return Ok(());
        }
        let entry = ScheduledTimer { timer: context.retain(this)?, firing: Value::Nil };
        context.retain(run_loop)?;
        context.write(this, Synchronized, |it: &mut Timer| it.run_loop = run_loop)?;
        context.write(run_loop, Synchronized, |it: &mut RunLoop| it.timers.push(entry))?;
        add_timer(context.host, id)?;
        record_step(context, "schedules", this);
        set_fire_time(context, this, timer.fire_time)
    })
}

/// Replaces a timer's next firing, under the lock.
fn set_fire_time(context: &Context, this: Id, fire_time: Option<u64>) -> Run {
    let Timer { run_loop, interval, is_valid, .. } =
        context.write(this, Synchronized, |it: &mut Timer| {
            it.fire_time = fire_time;
            *it
        })?;
    if !is_valid || run_loop.is_nil() {
        return Ok(());
    }
    let mut firing = Value::Nil;
    if fire_time.is_some() {
        // A count from the block keeps a timer that will fire once from being a leak.
        let will_finish = interval == 0 && is_served(context, run_loop)?;
        let count = if will_finish { context.retain(this)? } else { Id::NIL };
        firing = context.get_value(context.create_block(&[count], &[run_loop.0], run_firing)?);
    }
    let old_firing = context.write(run_loop, Synchronized, |it: &mut RunLoop| {
        let entry = it.timers.iter_mut().find(|it| it.timer == this);
        entry.map(|it| std::mem::replace(&mut it.firing, firing))
    })?;
    cancel_firing(context, old_firing)?;
    fire_time.map_or(Ok(()), |time| {
        dispatch_after(context.host, time, get_queue(context, run_loop), firing, interval != 0)
    })
}

fn is_served(context: &Context, run_loop: Id) -> Run<bool> {
    Ok(run_loop == context.get_singleton(archeck_llvm::MAIN_RUN_LOOP)
        || context.read(run_loop, Synchronized, |it: &RunLoop| !it.activations.is_empty())?)
}

/// A block that the clock has submitted already will find that it is no timer's firing.
fn cancel_firing(context: &Context, firing: Option<Value>) -> Run {
    let firing = firing.filter(|&it| it != Value::Nil);
    firing.map_or(Ok(()), |block| cancel_timer(context.host, block).map(drop))
}

pub fn invalidate(context: &Context, this: Id) -> Run {
    let id = get_object_id(context, this)?;
    let was_valid = with_run_loop_lock(context.host, || {
        let invalidate = |it: &mut Timer| (std::mem::take(&mut it.is_valid), it.run_loop);
        let (was_valid, run_loop) = context.write(this, Synchronized, invalidate)?;
        if was_valid && !run_loop.is_nil() {
            let firing = remove_item(context, run_loop, |it| {
                it.timers.extract_if(.., |it| it.timer == this).next().map(|it| it.firing)
            })?;
            cancel_firing(context, firing)?;
        }
        Ok(was_valid)
    })?;
    if was_valid {
        record_step(context, "invalidates", this);
        remove_timer(context.host, id)?;
    }
    Ok(())
}

/// A valid timer's state, with counts of the timer, its target and its user info.
type Firing = Option<(Timer, [Id; 3])>;

fn retain_for_firing(context: &Context, this: Id) -> Run<Firing> {
    let timer = read_timer(context, this)?;
    if !timer.is_valid {
        return Ok(None);
    }
    let (target, user_info) = read_target(context, this)?;
    Ok(Some((timer, [context.retain(this)?, context.retain(target)?, context.retain(user_info)?])))
}

fn run_callback(context: &Context, timer: Timer, [this, target, user_info]: [Id; 3]) -> Run {
    record_step(context, "fires", this);
    match timer.action {
        Action::CallBlock => context.call_block(target, this),
        Action::Invoke => context.send(target, "invoke", ()),
        Action::Send(selector) => context.send_selector(target, selector, this),
        Action::Perform(selector) => context.send_selector(target, selector, user_info),
    }
}

/// `fire`, which does not change when a repeating timer next fires.
fn fire(context: &Context, firing: Firing) -> Run {
    let Some((timer, objects)) = firing else { return Ok(()) };
    let result = run_callback(context, timer, objects).and_then(|()| match timer.interval {
        0 => invalidate(context, objects[0]),
        _ => Ok(()),
    });
    release_after(context, result, &objects)
}

fn run_firing(context: &Context, block: &LibraryBlock) -> Run {
    let (run_loop, firing) = (Id(block.words[0]), context.get_value(Id(context.arguments[0])));
    let firing = with_run_loop_lock(context.host, || {
        let timer = context.write(run_loop, Synchronized, |it: &mut RunLoop| {
            let entry = it.timers.iter_mut().find(|it| it.firing == firing)?;
            entry.firing = Value::Nil;
            Some(entry.timer)
        })?;
        timer.map_or(Ok(None), |timer| retain_for_firing(context, timer))
    })?;
    let Some((timer, objects)) = firing.filter(|it| it.0.interval != 0) else {
        return fire(context, firing);
    };
    run_callback(context, timer, objects)?;
    with_run_loop_lock(context.host, || {
        // The callback may have set a later fire date.
        if read_timer(context, objects[0])?.fire_time.is_none_or(|it| Some(it) > timer.fire_time) {
            return Ok(());
        }
        set_fire_time(context, objects[0], compute_next_time(timer, get_time(context.host)?))
    })?;
    release_after(context, Ok(()), &objects)
}

/// The first of a repeating timer's fire times after `now`. Those that it missed are skipped.
fn compute_next_time(timer: Timer, now: u64) -> Option<u64> {
    let (last, period) = (timer.fire_time?, ((f64::from_bits(timer.interval) * 1e9) as u64).max(1));
    last.checked_add((now.saturating_sub(last) / period + 1).checked_mul(period)?)
}

/// Invalidates the timers of a run loop that pass `test`, which is given each one's callback.
pub fn invalidate_matching(
    context: &Context,
    run_loop: Id,
    test: &dyn Fn(Callback) -> Run<bool>,
) -> Run {
    let timers: Vec<_> = with_run_loop_lock(context.host, || {
        let list = |it: &RunLoop| it.timers.iter().map(|it| it.timer).collect::<Vec<_>>();
        let timers = context.read(run_loop, Synchronized, list)?;
        timers.into_iter().map(|timer| retain_for_firing(context, timer)).collect()
    })?;
    let mut result = Ok(());
    for (timer, objects @ [this, target, user_info]) in timers.into_iter().flatten() {
        result = result.and_then(|()| match test(Callback(timer.action, target, user_info))? {
            true => invalidate(context, this),
            false => Ok(()),
        });
        result = release_after(context, result, &objects);
    }
    result
}
