//! Condition variables.

use archeck_llvm::{Context, Library, Owner, Pointer};
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::frames::{add_assumption, record_library_step};
use archeck_objc::{Assumptions, Run, clock};
use archeck_reference::{ThreadId, Value};

use super::clocks::read_timespec;
use super::errors::{EBUSY, EINVAL, ETIMEDOUT};
use super::mutexes::{lock_mutex, unlock_mutex};
use super::objects::SignedObject;
use crate::time::UNIX_EPOCH;

const SIGNATURE: u64 = 0x3CB0_B1BB;

/// The waiters and, as `None`, the signals, in order. Any waiter before a signal may consume it, so
/// the schedule decides which one wakes.
#[derive(Default, Hash)]
struct Condition(Vec<Option<ThreadId>>);

impl Contents for Condition {}

impl Condition {
    fn count_unsignalled(&self) -> usize {
        2 * self.0.iter().flatten().count() - self.0.len()
    }

    fn find_signal(&self, thread: ThreadId) -> Option<usize> {
        let start = self.0.iter().position(|&it| it == Some(thread))?;
        (start..self.0.len()).find(|&index| self.0[index].is_none())
    }

    /// Ends a wait, and returns whether it consumed a signal.
    fn remove_waiter(&mut self, thread: ThreadId) -> bool {
        let signal = self.find_signal(thread).map(|index| self.0.remove(index));
        self.0.retain(|&it| it != Some(thread));
        signal.is_some()
    }
}

/// Whether a thread's last wait with no timeout ended spuriously.
#[derive(Default, Hash)]
struct LastWakeup(bool);

impl Contents for LastWakeup {}

pub fn define(library: &mut Library) {
    for (name, verb, max_count) in [
        ("pthread_cond_signal", "signals", 1),
        ("pthread_cond_broadcast", "broadcasts", usize::MAX),
    ] {
        library.function(name, move |context: &Context, address: Pointer| {
            let Some(condition) = SignedObject::find(context, address, SIGNATURE)? else {
                return Ok(EINVAL);
            };
            signal_waiters(context, condition.get_owner(), max_count)?;
            condition.record_use(verb).map(|()| 0)
        });
    }
    for (name, is_relative) in
        [("pthread_cond_timedwait", false), ("pthread_cond_timedwait_relative_np", true)]
    {
        library.function(
            name,
            move |context: &Context, condition: Pointer, mutex: Pointer, time: Pointer| {
                let (time, true) = read_timespec(context, time)? else { return Ok(EINVAL) };
                let origin = if is_relative {
                    clock::get_time(context.host)?.into()
                } else {
                    -i128::from(UNIX_EPOCH)
                };
                wait(context, condition, mutex, (origin + time).max(0).try_into().ok())
            },
        );
    }
    library
        .function("pthread_cond_wait", |context: &Context, condition: Pointer, mutex: Pointer| {
            wait(context, condition, mutex, None)
        })
        // Threads that a destroyed variable has signalled may have yet to run, so its contents stay.
        .function("pthread_cond_init", |context: &Context, address: Pointer| {
            context.store(address, SIGNATURE).map(|()| 0)
        })
        .function("pthread_cond_destroy", |context: &Context, address: Pointer| {
            let Some(condition) = SignedObject::find(context, address, SIGNATURE)? else {
                return Ok(EINVAL);
            };
            match condition.update(|it: &mut Condition| it.count_unsignalled())? {
                0 => context.store(address, 0).map(|()| 0),
                _ => Ok(EBUSY),
            }
        });
}

/// In a pass with spurious wake-ups every other wait has one, so a loop also reaches a real wait.
fn wakes_spuriously(context: &Context) -> Run<bool> {
    let toggle = |it: &mut LastWakeup| {
        it.0 = !it.0;
        it.0
    };
    Ok(clock::allows_spurious_wakeups(context.host)
        && context.write(context.get_thread_owner(), Sharing::Immutable, toggle)?)
}

fn wait(context: &Context, address: Pointer, mutex: Pointer, deadline: Option<u64>) -> Run<i32> {
    let Some(condition) = SignedObject::find(context, address, SIGNATURE)? else {
        return Ok(EINVAL);
    };
    let mut error = 0;
    let has_woken = wait_for_signal(
        context,
        condition.get_owner(),
        "a signal on a condition variable",
        deadline,
        || {
            condition.record_use("waits on")?;
            error = unlock_mutex(context, mutex)?;
            Ok(error == 0)
        },
    )?;
    if error != 0 {
        return Ok(error);
    }
    Ok(match lock_mutex(context, mutex)? {
        0 if !has_woken => ETIMEDOUT,
        error => error,
    })
}

/// Wakes up to `max_count` of the threads that wait on `owner`.
pub fn signal_waiters(context: &Context, owner: impl Owner, max_count: usize) -> Run {
    context.write(owner, Sharing::Synchronized, |it: &mut Condition| {
        it.0.resize(it.0.len() + it.count_unsignalled().min(max_count), None)
    })
}

/// Joins the waiters on `owner`, calls `unlock`, and waits if that succeeds. Returns false if the clock
/// reaches `deadline` first.
pub fn wait_for_signal(
    context: &Context,
    owner: impl Owner,
    description: &'static str,
    deadline: Option<u64>,
    unlock: impl FnOnce() -> Run<bool>,
) -> Run<bool> {
    add_assumption(context.host, Assumptions::SPURIOUS_WAKEUPS);
    let (thread, is_spurious) =
        (context.host.current_thread(), deadline.is_none() && wakes_spuriously(context)?);
    context.write(owner, Sharing::Synchronized, |it: &mut Condition| it.0.push(Some(thread)))?;
    let is_unlocked = unlock()?;
    let end_wait = |is_forced: bool, deadline| {
        let is_ready = |it: &Condition| is_forced || it.find_signal(thread).is_some();
        context.wait_until(owner, description, deadline, is_ready, |it| it.remove_waiter(thread))
    };
    let is_signalled = match end_wait(is_spurious || !is_unlocked, deadline)? {
        Some(is_signalled) => is_signalled,
        None => end_wait(true, None)? == Some(true),
    };
    if is_spurious && is_unlocked && !is_signalled {
        record_library_step(context.host, Value::Nil, |_| "wakes spuriously".into());
    }
    Ok(is_signalled || is_spurious)
}
