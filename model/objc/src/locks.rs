//! The program's own locks.

use std::sync::atomic::Ordering;

use archeck_base::FindingKind;
use archeck_engine::{Location, Touch, Wait};
use archeck_reference::{ThreadId, Value};

use crate::clock::wait_with_deadline;
use crate::frames::{report_fault, report_unsupported};
use crate::state::Condition;
use crate::state::objects::Placement;
use crate::{Exit, Host, LockId, Run, memory};

/// A once token whose initializer has returned.
const ONCE_DONE: u64 = u64::MAX;

/// A C object in the program's memory: a mutex, a condition variable, a once token.
#[derive(Clone, Copy)]
pub struct Primitive {
    pub lock: LockId,
    /// Its first bytes.
    pub bits: u64,
}

impl Primitive {
    /// Reads `size` bytes at `address` within the running step. Invalid memory is a finding.
    pub fn inspect(host: &Host, address: u64, size: usize) -> Run<Self> {
        let (allocation, bits) = memory::inspect_primitive(host, address, size)?;
        Ok(Self { lock: LockId::Primitive(allocation, address as usize), bits })
    }

    /// The owner of its contents, which is no address and no tagged value.
    pub fn get_owner(self) -> u64 {
        self.lock.get_key().0 >> 1
    }

    /// Its name in a sentence.
    pub fn describe(self, host: &Host) -> String {
        match self.lock {
            LockId::Primitive(_, address) => host.state().describe_address(address),
            lock => host.state().describe_lock(lock),
        }
    }

    /// Checks that its memory is still the same live allocation, after a scheduling point.
    pub fn revalidate(self, host: &Host, size: usize) -> Run<Self> {
        let LockId::Primitive(allocation, address) = self.lock else { return Ok(self) };
        let current = Self::inspect(host, address as u64, size)?;
        if current.lock == self.lock {
            return Ok(current);
        }
        let label = host.state().describe_value(Value::Object(allocation));
        let message = format!("{label} is used after it was freed");
        Err(report_fault(host, FindingKind::UseAfterFree, Some(allocation), message))
    }
}

/// Runs `initialize` unless the token at `address` says that it has run, and waits while it runs.
pub fn run_once(host: &Host, address: u64, initialize: impl FnOnce() -> Run) -> Run {
    let token = Primitive::inspect(host, address, 8)?;
    // Only a reset of the token could make a delay here matter, so it needs no step of its own.
    if token.bits == ONCE_DONE {
        host.state().machine.acquire_clock(token.lock.get_key());
        return Ok(());
    }
    lock(host, token.lock)?;
    match token.revalidate(host, 8)?.bits {
        ONCE_DONE => {}
        0 => {
            initialize()?;
            memory::store(host, address, 8, ONCE_DONE, Some(Ordering::SeqCst))?;
        }
        _ => {
            let message = format!("the once token {} is not initialized", token.describe(host));
            return Err(report_fault(host, FindingKind::Crash, None, message));
        }
    }
    host.release_lock(token.lock, None);
    Ok(())
}

/// Takes a lock again, if the running thread holds it.
pub fn reenter(host: &Host, lock: LockId) -> bool {
    let thread = host.current_thread();
    host.state().machine.locks.reenter(lock.get_key(), thread)
}

/// Waits for a lock, for ever if the running thread holds it.
pub fn lock(host: &Host, lock: LockId) -> Run {
    if host.acquire_lock(lock) { Ok(()) } else { Err(Exit::Stop) }
}

pub fn lock_recursively(host: &Host, id: LockId) -> Run {
    if reenter(host, id) { Ok(()) } else { lock(host, id) }
}

/// The thread that holds a lock, after a scheduling point.
pub fn find_owner(host: &Host, lock: LockId) -> Run<Option<ThreadId>> {
    if !host.scenario().source.as_ref().is_some_and(|it| it.tests_locks) {
        return Err(report_unsupported(host, "testing a lock through a computed selector".into()));
    }
    host.yield_and_touch(lock.get_key(), Touch::Write);
    host.check_running()?;
    let machine = &mut host.state().machine;
    let owner = machine.locks.get_owner(lock.get_key());
    machine.hash_observed_value(owner);
    Ok(owner)
}

/// Whether the running thread holds a lock, which no other thread can change.
pub fn is_held(host: &Host, lock: LockId) -> bool {
    let machine = &host.state().machine;
    machine.locks.get_owner(lock.get_key()) == Some(machine.current)
}

/// Takes a lock if it is free.
pub fn try_lock(host: &Host, lock: LockId) -> Run<bool> {
    let is_free = find_owner(host, lock)?.is_none();
    if is_free {
        host.take_free_lock(lock);
    }
    Ok(is_free)
}

/// Waits for a lock until the clock reaches `deadline`, and returns whether it was taken.
pub fn lock_before(host: &Host, lock: LockId, deadline: u64) -> Run<bool> {
    if try_lock(host, lock)? {
        return Ok(true);
    }
    let key = lock.get_key();
    let is_free =
        wait_with_deadline(host, Condition::Lock(lock), Wait::Lock(key), key, Some(deadline))?;
    if is_free {
        host.take_free_lock(lock);
    }
    Ok(is_free)
}

/// Undoes one acquire or reentry. It is a `bad-unlock` unless the running thread holds the lock.
pub fn unlock(host: &Host, lock: LockId) -> Run {
    if !is_held(host, lock) {
        let state = host.state();
        let (thread, name) =
            (state.get_thread_name(state.machine.current), state.describe_lock(lock));
        drop(state);
        let message = format!("{thread} unlocks {name}, which it does not hold");
        return Err(report_fault(host, FindingKind::BadUnlock, None, message));
    }
    // Nothing can test the lock of `@synchronized`.
    if !matches!(lock, LockId::Object(_))
        && host.scenario().source.as_ref().is_some_and(|it| it.tests_locks)
    {
        host.yield_and_touch(lock.get_key(), Touch::Write);
    } else if let LockId::Primitive(allocation, address) = lock
        && host.state().objects[allocation].placement != Placement::Constant
    {
        // Another thread may free the lock's memory first.
        host.yield_if_shared(allocation, Location::word(address));
    }
    host.release_lock(lock, None);
    Ok(())
}
