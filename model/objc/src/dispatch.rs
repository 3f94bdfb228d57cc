//! Threads and dispatch queues.

use archeck_base::{FunctionId, Queue};
use archeck_engine::{Effect, Location, digest};
use archeck_reference::{Call, ThreadId, Value};

use crate::calls::{call_runtime, pop_pool, push_pool};
use crate::frames::{run_nounwind, yield_to_others};
use crate::limits::POLLS;
use crate::state::clock::Timer;
use crate::state::queues::{Job, QueueState, get_assignment_location};
pub use crate::state::queues::{QueueKind, get_custom_queue, get_queue_owner};
use crate::state::{Condition, Role};
use crate::trace::Action;
use crate::{End, Exit, Host, LockId, Run, locations};

pub fn start_thread(host: &Host, function: FunctionId, arguments: &[Value]) -> Run {
    arguments.iter().for_each(|&value| host.state().share_value(value));
    let mut has_room = host.state().has_room_beside(host.scenario().code.queue_count);
    while !(has_room && host.state().try_start_thread(function, arguments)) {
        host.state().run.is_throttled = true;
        has_room = host.wait_for(Condition::FreeThread, Location::THREADS);
        host.check_running()?;
    }
    Ok(())
}

/// Sets up a queue before any job is submitted to it. Doing so again changes nothing.
pub fn create_queue(host: &Host, queue: Queue, kind: QueueKind, label: &str) {
    let dispatch = &mut host.state().dispatch;
    dispatch.get_queue(queue).kind = kind;
    dispatch.labels.entry(queue).or_insert_with(|| label.to_owned());
}

/// Forgets the queue of a deallocating object, and returns whether it was suspended.
pub fn remove_queue(host: &Host, queue: Queue) -> bool {
    let mut state = host.state();
    let is_suspended = state.dispatch.get_queue(queue).suspension_count > 0;
    state.remove_queue(queue);
    is_suspended
}

/// Whether a queue has jobs that are waiting or running.
pub fn is_queue_busy(host: &Host, queue: Queue) -> Run<bool> {
    let is_busy = update_queue(host, queue, |it| it.running_count > 0 || !it.backlog.is_empty())?;
    host.state().machine.hash_observed_value(is_busy);
    Ok(is_busy)
}

/// Whether the running thread is in no queue's block and no callback of the runtime.
pub fn can_exit_thread(host: &Host) -> bool {
    let state = host.state();
    state.thread().queues.is_empty() && state.thread().calls.is_empty()
}

/// Makes `target` run a queue's later jobs. Returns false if that would form a cycle.
pub fn set_target(host: &Host, queue: Queue, target: Option<Queue>) -> Run<bool> {
    update_queue(host, queue, |_| {})?;
    let state = &mut *host.state();
    let is_valid = !target.is_some_and(|target| state.dispatch.leads_to(target, queue));
    if is_valid {
        state.dispatch.get_queue(queue).next_target = target.filter(|&it| it != Queue::Global);
    }
    Ok(is_valid)
}

/// Adds `change` to a queue's suspensions. Returns false if they would be negative.
pub fn change_suspension(host: &Host, queue: Queue, change: i32) -> Run<bool> {
    update_queue(host, queue, |state| {
        let count = state.suspension_count.checked_add_signed(change);
        count.map(|count| state.suspension_count = count).is_some()
    })
}

/// The queues of the blocks that the running thread is in, innermost first, each followed by its targets.
pub fn list_current_queues(host: &Host) -> Vec<Queue> {
    let state = host.state();
    state.thread().queues.iter().rev().flat_map(|&it| state.dispatch.get_hierarchy(it)).collect()
}

/// Takes a step that reads and changes a queue.
pub(crate) fn update_queue<T>(
    host: &Host,
    queue: Queue,
    change: impl FnOnce(&mut QueueState) -> T,
) -> Run<T> {
    yield_before_queue(host, queue)?;
    let mut state = host.state();
    let result = change(state.touch_queue(queue));
    state.start_jobs(queue);
    Ok(result)
}

fn yield_before_queue(host: &Host, queue: Queue) -> Run {
    host.yield_before(LockId::Queue(queue).get_key());
    host.check_running()
}

fn create_job(
    host: &Host,
    queue: Queue,
    block: Value,
    is_barrier: bool,
    waiter: Option<ThreadId>,
) -> Run<Job> {
    let owner = get_queue_owner(queue);
    if waiter.is_none() && matches!(owner, Value::Object(_)) {
        call_runtime(host, Call::Retain(owner))?;
    }
    let mut state = host.state();
    state.share_value(block);
    state.share_value(owner);
    state.record_action(|_| Some(Action::Enqueue(queue, block)));
    let is_barrier = is_barrier && queue != Queue::Global;
    Ok(Job { block, origin: state.get_origin(), queue, is_barrier, waiter })
}

fn release_job(host: &Host, block: Value, queue: Queue) -> Run {
    call_runtime(host, Call::Release(block))?;
    release_queue(host, queue)
}

fn release_queue(host: &Host, queue: Queue) -> Run {
    match get_queue_owner(queue) {
        owner @ Value::Object(_) => call_runtime(host, Call::Release(owner)).map(drop),
        _ => Ok(()),
    }
}

/// Gives the block that ended the wait, and the queue that it was submitted to. A job that another
/// thread has run already has no queue.
fn wait_for_block(host: &Host, condition: Condition) -> Run<(Value, Option<Queue>)> {
    let location = get_assignment_location(host.current_thread());
    if host.state().thread().assigned_block.is_none() {
        host.wait_for(condition, location);
    }
    host.check_running()?;
    let mut state = host.state();
    state.machine.record_effect(Effect::Await(location));
    let thread = state.thread_mut();
    Ok((thread.assigned_block.take().unwrap_or_default(), thread.assigned_queue.take()))
}

/// Hands a +1 block to a queue, which runs and releases it in a pool of its own.
pub fn dispatch_async(host: &Host, queue: Queue, block: Value, is_barrier: bool) -> Run {
    if count_resubmission(host, queue) {
        yield_to_others(host)?;
    }
    let job = create_job(host, queue, block, is_barrier, None)?;
    update_queue(host, queue, |state| state.backlog.push_back(job))
}

/// Counts a block that a running job submits to its own queue, as one that polls does.
/// Returns true once in every [`POLLS`].
fn count_resubmission(host: &Host, queue: Queue) -> bool {
    let state = &mut *host.state();
    let is_current = state.thread().queues.last() == Some(&queue);
    if state.program.source.is_none() || !is_current {
        return false;
    }
    state.run.resubmission_count += 1;
    state.run.resubmission_count.is_multiple_of(POLLS)
}

/// The same, once the clock reaches `deadline`. Unless the timer `is_repeating`, the block is never a
/// leak, and a deadline that has passed takes effect at once.
pub fn dispatch_after(
    host: &Host,
    deadline: u64,
    queue: Queue,
    block: Value,
    is_repeating: bool,
) -> Run {
    let job = create_job(host, queue, block, false, None)?;
    host.yield_before(locations::CLOCK);
    host.check_running()?;
    let mut state = host.state();
    match state.create_deadline(deadline, false) {
        deadline if is_repeating || !state.clock.has_passed(deadline) => {
            state.add_timer(Timer { deadline, job, is_repeating })
        }
        _ => {
            state.touch_queue(queue).backlog.push_back(job);
            state.start_jobs(queue);
        }
    }
    Ok(())
}

/// Releases a block that [`dispatch_after`] has not submitted yet. Returns false if it has.
pub fn cancel_timer(host: &Host, block: Value) -> Run<bool> {
    host.yield_before(locations::CLOCK);
    host.check_running()?;
    let job = host.state().remove_timer(block);
    job.map_or(Ok(false), |job| release_job(host, block, job.queue).map(|()| true))
}

/// Waits for the queue, and runs the block on this thread or, for a manual queue, on that one's.
pub fn dispatch_sync(host: &Host, queue: Queue, block: Value, is_barrier: bool) -> Run {
    if queue == Queue::Global {
        return run_block(host, queue, block);
    }
    let thread = host.current_thread();
    host.state().machine.mark_asymmetric(thread);
    let job = create_job(host, queue, block, is_barrier, Some(thread))?;
    update_queue(host, queue, |state| state.backlog.push_back(job))?;
    if let (_, Some(queue)) = wait_for_block(host, Condition::Sync(queue))? {
        run_block(host, queue, block)?;
        end_job(host, queue)?;
    }
    Ok(())
}

fn end_job(host: &Host, queue: Queue) -> Run {
    yield_before_queue(host, queue)?;
    host.state().end_job(queue);
    Ok(())
}

fn run_block(host: &Host, queue: Queue, block: Value) -> Run {
    host.state().thread_mut().queues.push(queue);
    let result =
        run_nounwind(host, "a queue's block", || host.0.interpreter.call_block(host, block));
    host.state().thread_mut().queues.pop();
    result
}

fn run_owned_block(host: &Host, queue: Queue, block: Value) -> Run {
    host.state().machine.hash_observed_value((block, queue));
    let pool = push_pool(host, false)?;
    let outer_block = std::mem::replace(&mut host.state().thread_mut().owned_block, block);
    run_block(host, queue, block)?;
    host.state().thread_mut().owned_block = outer_block;
    // What the block's release and the pool deallocate is still on the queue.
    host.state().thread_mut().queues.push(queue);
    call_runtime(host, Call::Release(block))?;
    pop_pool(host, pool)?;
    host.state().thread_mut().queues.pop();
    Ok(())
}

/// Runs a worker's blocks until the execution ends, or it is reassigned to a thread body.
pub(crate) fn run_worker(host: &Host) -> Run {
    let thread = host.current_thread();
    loop {
        let (block, queue) = wait_for_block(host, Condition::Work)?;
        let (Role::Worker(own_queue), Some(queue)) = (host.state().thread().role, queue) else {
            return Ok(());
        };
        run_owned_block(host, queue, block)?;
        host.state().machine.thread_mut().frame().read_hash = digest(queue);
        yield_before_queue(host, queue)?;
        host.state().touch_queue(own_queue).idle_workers.insert(thread);
        host.state().end_job(queue);
        release_queue(host, queue)?;
        host.state().machine.thread_mut().frame().read_hash = 0;
        host.state().start_starved_queue();
    }
}

/// Runs the first job of a manual queue, if it has one, just after a scheduling point.
pub(crate) fn run_manual_job(host: &Host, queue: Queue) -> Run<bool> {
    let mut state = host.state();
    let Some(job) = state.touch_queue(queue).backlog.pop_front() else { return Ok(false) };
    state.machine.hash_observed_value(job);
    drop(state);
    match job.waiter {
        Some(_) => run_block(host, job.queue, job.block)?,
        None => run_owned_block(host, job.queue, job.block)?,
    }
    if job.queue != queue {
        end_job(host, job.queue)?;
    }
    match job.waiter {
        Some(waiter) => host.state().assign_block(waiter, job.block),
        None => release_queue(host, job.queue)?,
    }
    Ok(true)
}

/// Runs one job of either manual queue, just after a scheduling point.
fn run_any_job(host: &Host, queues: [Option<Queue>; 2]) -> Run<bool> {
    for queue in queues.into_iter().flatten() {
        if run_manual_job(host, queue)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Runs the main queue's jobs until every other thread has finished or is idle.
pub fn join_threads(host: &Host) -> Run {
    run_jobs_until(host, Condition::Join, [Some(Queue::Main), None])
}

/// Runs the jobs of the main thread's manual queues until nothing else can happen, with a bounded
/// number of timers.
pub fn run_to_completion(host: &Host, queues: [Option<Queue>; 2]) -> Run {
    host.state().clock.begin_completion();
    run_jobs_until(host, Condition::Completion(queues), queues)
}

fn run_jobs_until(host: &Host, condition: Condition, queues: [Option<Queue>; 2]) -> Run {
    let read_hash = host.state().machine.thread_mut().frame().read_hash;
    loop {
        if host.is_concurrent() {
            host.wait_for(condition, Location::THREADS);
        }
        host.check_running()?;
        let mut state = host.state();
        if !state.has_jobs(queues) {
            state.machine.order.join_all(0);
            state.machine.record_effect(Effect::Barrier);
            state.run.conflicts.iter_mut().for_each(|log| log.clear_accesses());
            return Ok(());
        }
        drop(state);
        run_any_job(host, queues)?;
        host.state().machine.thread_mut().frame().read_hash = read_hash;
    }
}

/// Ends a compiled program with the leak check, after [`run_to_completion`].
pub fn end_program(host: &Host) -> Exit {
    let mut state = host.state();
    match state.run.dependencies.assumptions.contains(crate::Assumptions::UNCHECKED_LEAKS) {
        true => state.end_execution(End::Clean),
        false => state.audit_reachability(),
    }
    Exit::Stop
}

/// Ends it as `exit` does, with no leak check. The other threads first get as far as they can.
pub fn exit_program(host: &Host) -> Exit {
    if host.is_concurrent() {
        host.wait_for(Condition::Stall, Location::THREADS);
    }
    host.state().end_execution(End::Clean);
    Exit::Stop
}

/// Whether no thread or queue is busy, and since the last call no global was written and nothing
/// was autoreleased on the main thread. The first answer is no.
pub fn test_settled(host: &Host) -> bool {
    let mut state = host.state();
    std::mem::replace(&mut state.run.is_settled, true) && state.is_quiescent()
}
