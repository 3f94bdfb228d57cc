//! The timers that run loops hold, and the steps of their iterations.

use archeck_base::Queue;
use archeck_engine::{Location, Wait};
use archeck_reference::{Call, ObjectId, Value};

use crate::calls::call_runtime;
use crate::clock::wait_with_deadline;
use crate::contents::TimerTarget;
use crate::creation::instantiate;
use crate::dispatch::{run_manual_job, update_queue};
use crate::foundation::{call_block, find_block_body};
use crate::frames::run_nounwind;
use crate::locks::lock_recursively;
use crate::operations::{get_shape, send_message, send_unrecognized};
use crate::program::{FoundationClass, Shape};
use crate::state::Condition;
use crate::{Host, LockId, Run};

const TIMER: Shape = Shape::Foundation(FoundationClass::Timer);

/// One iteration of the main run loop: runs the main queue's jobs, and fires each timer.
pub fn run_main_loop(host: &Host) -> Run {
    run_queued_jobs(host, Queue::Main)?;
    let timers = with_run_loop_lock(host, || Ok(host.state().dispatch.timers.clone()))?;
    host.state().machine.hash_observed_value(&timers);
    timers.into_iter().try_for_each(|timer| fire_timer(host, timer))
}

/// Runs the jobs that a manual queue has now, and returns whether there were any.
pub fn run_queued_jobs(host: &Host, queue: Queue) -> Run<bool> {
    let job_count = update_queue(host, queue, |state| state.backlog.len())?;
    host.state().machine.hash_observed_value(job_count);
    for _ in 0..job_count {
        host.yield_before(LockId::Queue(queue).get_key());
        run_manual_job(host, queue)?;
    }
    Ok(job_count > 0)
}

/// When a run loop stops waiting for a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeout {
    Never,
    At(u64),
    /// When nothing else can happen in the program. This is only for the main thread.
    Completion,
}

/// Waits until either manual queue has a job. Returns false if `timeout` comes first.
pub fn wait_for_jobs(host: &Host, queues: [Option<Queue>; 2], timeout: Timeout) -> Run<bool> {
    let has_jobs = || {
        let state = &mut *host.state();
        queues.into_iter().flatten().for_each(|queue| _ = state.touch_queue(queue));
        let has_jobs = state.has_jobs(queues);
        state.machine.hash_observed_value(has_jobs);
        has_jobs
    };
    host.yield_before(Location::THREADS);
    host.check_running()?;
    let deadline = match timeout {
        _ if has_jobs() => return Ok(true),
        Timeout::Never => None,
        Timeout::At(time) => Some(time),
        Timeout::Completion => {
            if host.is_concurrent() {
                host.wait_for(Condition::Completion(queues), Location::THREADS);
            }
            return host.check_running().map(|()| has_jobs());
        }
    };
    wait_with_deadline(host, Condition::Jobs(queues), Wait::Condition, Location::THREADS, deadline)
}

/// Runs `body` under the lock that guards every timer and its [`TimerTarget`].
pub fn with_run_loop_lock<T>(host: &Host, body: impl FnOnce() -> Run<T>) -> Run<T> {
    lock_recursively(host, LockId::RunLoop)?;
    let result = body();
    host.release_lock(LockId::RunLoop, None);
    result
}

fn fire_timer(host: &Host, timer: ObjectId) -> Run {
    let target = with_run_loop_lock(host, || {
        if !host.state().dispatch.timers.contains(&timer) {
            return Ok(Value::Nil);
        }
        send_message(host, Value::Object(timer))?;
        let target =
            host.state().contents.get(Value::Object(timer)).map(|it: &TimerTarget| it.target);
        call_runtime(host, Call::Retain(target.unwrap_or_default()))
    })?;
    match find_block_body(host, target) {
        Some(_) => run_nounwind(host, "a timer's block", || call_block(host, target))?,
        None => send_message(host, target)?,
    }
    call_runtime(host, Call::Release(target)).map(drop)
}

/// A timer at +0: the run loop holds it, and it retains its target.
pub fn schedule_timer(host: &Host, target: Value) -> Run<Value> {
    let acquire =
        if find_block_body(host, target).is_some() { Call::CopyBlock } else { Call::Retain };
    let target = call_runtime(host, acquire(target))?;
    let timer = instantiate(host, TIMER);
    host.state().contents.get_mut::<TimerTarget>(Value::Object(timer)).target = target;
    host.state().share_value(target);
    add_timer(host, timer).map(|()| Value::Object(timer))
}

/// Gives a count of a timer to the run loops. What only they keep alive is a leak.
pub fn add_timer(host: &Host, timer: ObjectId) -> Run {
    host.state().share_value(Value::Object(timer));
    with_run_loop_lock(host, || {
        host.state().dispatch.timers.push(timer);
        Ok(())
    })
}

/// A scenario's `invalidate`.
pub fn invalidate_timer(host: &Host, value: Value) -> Run {
    match (value, get_shape(host, value)) {
        (Value::Nil, _) => Ok(()),
        (Value::Object(id), Some(TIMER)) => remove_timer(host, id),
        _ => Err(send_unrecognized(host, value, "invalidate")),
    }
}

/// Releases a timer's [`TimerTarget`], and then the run loops' count if they have one.
pub fn remove_timer(host: &Host, timer: ObjectId) -> Run {
    let value = Value::Object(timer);
    let released = with_run_loop_lock(host, || {
        send_message(host, value)?;
        let mut state = host.state();
        let index = state.dispatch.timers.iter().position(|&it| it == timer);
        let count =
            index.map_or(Value::Nil, |index| Value::Object(state.dispatch.timers.remove(index)));
        let TimerTarget { target, user_info } = std::mem::take(state.contents.get_mut(value));
        state.machine.hash_observed_value((target, user_info, count));
        Ok([target, user_info, count])
    })?;
    let mut released = released.into_iter().filter(|&it| it != Value::Nil);
    released.try_for_each(|it| host.0.interpreter.release_value(host, it))
}
