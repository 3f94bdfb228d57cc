//! What a program can do with virtual time, which is in nanoseconds since some moment before its start.

use archeck_base::Timing;
use archeck_engine::{Location, Touch, Wait};

use crate::frames::yield_to_others;
use crate::state::Condition;
use crate::state::clock::CLOCK_WAIT;
use crate::{Host, Run, locations};

/// The time, for the program to see. Each reading is later than the last.
pub fn read_time(host: &Host) -> Run<u64> {
    host.yield_and_touch(locations::CLOCK, Touch::Write);
    let is_polling = host.state().clock.add_reading();
    if is_polling {
        yield_to_others(host)?;
    }
    get_time(host)
}

/// The time, for turning a delay into a deadline.
pub fn get_time(host: &Host) -> Run<u64> {
    host.check_running()?;
    let state = &mut *host.state();
    state.machine.touch(locations::CLOCK, Touch::Read);
    state.machine.hash_observed_value(state.clock.get_time());
    Ok(state.clock.get_time())
}

/// Sleeps until a deadline. That synchronizes with nothing, and like a timer it may come early.
pub fn sleep_until(host: &Host, deadline: u64) -> Run {
    host.yield_before(locations::CLOCK);
    wait_with_deadline(host, Condition::Sleep, Wait::Wake(0), locations::CLOCK, Some(deadline))
        .map(drop)
}

/// Runs `body`, which waits several times for one `timeout`. Between those waits the clock would
/// not know of it, and an early timer could make it expire while threads can run.
pub fn with_timeout<T>(host: &Host, timeout: u64, body: impl FnOnce() -> T) -> T {
    host.state().clock.active_timeouts.push(timeout);
    host.state().notify_clock();
    let result = body();
    let state = &mut *host.state();
    let timeouts = &mut state.clock.active_timeouts;
    timeouts.iter().position(|&it| it == timeout).inspect(|&index| _ = timeouts.remove(index));
    state.notify_clock();
    result
}

/// Whether this pass lets a condition variable wake spuriously, as it lets a timer fire early.
pub fn allows_spurious_wakeups(host: &Host) -> bool {
    let state = &mut *host.state();
    state.run.dependencies.timing |= state.program.timing != Timing::Punctual;
    state.run.variant.timing != Timing::Punctual
}

/// A scheduling point that does nothing else.
pub fn yield_processor(host: &Host) -> Run {
    host.yield_before(locations::INSTRUCTION);
    host.check_running()
}

/// Waits, and returns false if the clock reaches `deadline` first.
pub(crate) fn wait_with_deadline(
    host: &Host,
    condition: Condition,
    wait: Wait,
    next_location: Location,
    deadline: Option<u64>,
) -> Run<bool> {
    host.check_running()?;
    let mut state = host.state();
    let deadline = deadline.map(|time| state.create_deadline(time, condition != Condition::Sleep));
    if let Some(deadline) = deadline {
        if state.clock.has_passed(deadline) {
            return Ok(false);
        }
        state.register_deadline(deadline);
    }
    let thread = state.thread_mut();
    (thread.condition, thread.deadline) = (condition, deadline);
    drop(state);
    host.yield_until(wait, next_location);
    host.check_running()?;
    let mut state = host.state();
    let thread = state.thread_mut();
    thread.condition = Condition::Nothing;
    let has_expired = thread.deadline.take().is_some() != deadline.is_some();
    deadline.inspect(|_| state.notify_clock());
    state.machine.hash_observed_value(has_expired);
    Ok(!has_expired)
}

/// Runs the clock's thread until the execution ends.
pub(crate) fn run_clock(host: &Host) -> Run {
    host.yield_before(locations::CLOCK);
    loop {
        host.check_running()?;
        let mut state = host.state();
        let may_continue = state.advance_clock() && state.run.variant.timing != Timing::Punctual;
        state.machine.thread_mut().frame().read_hash = 0;
        state.thread_mut().condition = Condition::Timers;
        drop(state);
        host.yield_until(if may_continue { Wait::Nothing } else { CLOCK_WAIT }, locations::CLOCK);
    }
}
