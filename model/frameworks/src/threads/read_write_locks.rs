//! Read-write locks. As on Darwin, a waiting writer blocks new readers.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::Contents;
use archeck_reference::ThreadId;

use super::errors::{EBUSY, EDEADLK, EINVAL};
use super::objects::SignedObject;

const SIGNATURE: u64 = 0x2DA8_B3B4;

#[derive(Default, Hash)]
struct ReadWriteLock {
    /// Sorted, with a thread once for each of its holds.
    readers: Vec<ThreadId>,
    writer: Option<ThreadId>,
    waiting_writer_count: u32,
}

impl Contents for ReadWriteLock {}

impl ReadWriteLock {
    fn is_available(&self, is_write: bool) -> bool {
        self.writer.is_none()
            && if is_write { self.readers.is_empty() } else { self.waiting_writer_count == 0 }
    }

    fn acquire(&mut self, thread: ThreadId, is_write: bool) {
        match is_write {
            true => self.writer = Some(thread),
            false => self.readers.insert(self.readers.partition_point(|&it| it < thread), thread),
        }
    }

    /// Returns false if `thread` has no hold.
    fn release(&mut self, thread: ThreadId) -> bool {
        self.writer.take_if(|it| *it == thread).is_some()
            || self.readers.binary_search(&thread).map(|index| self.readers.remove(index)).is_ok()
    }
}

pub fn define(library: &mut Library) {
    for (name, is_write, may_wait) in [
        ("pthread_rwlock_rdlock", false, true),
        ("pthread_rwlock_tryrdlock", false, false),
        ("pthread_rwlock_wrlock", true, true),
        ("pthread_rwlock_trywrlock", true, false),
    ] {
        library.function(name, move |context: &Context, address: Pointer| {
            acquire(context, address, is_write, may_wait)
        });
    }
    library
        .function("pthread_rwlock_init", |context: &Context, address: Pointer| {
            SignedObject::initialize(context, address, SIGNATURE, ReadWriteLock::default())
        })
        .function("pthread_rwlock_destroy", |context: &Context, address: Pointer| {
            let Some(lock) = SignedObject::find(context, address, SIGNATURE)? else {
                return Ok(EINVAL);
            };
            match lock
                .update(|it: &mut ReadWriteLock| it.is_available(true) && it.is_available(false))?
            {
                true => context.store(address, 0).map(|()| 0),
                false => Ok(EBUSY),
            }
        })
        .function("pthread_rwlock_unlock", |context: &Context, address: Pointer| {
            let Some(lock) = SignedObject::find(context, address, SIGNATURE)? else {
                return Ok(EINVAL);
            };
            let thread = context.host.current_thread();
            if !lock.update(|it: &mut ReadWriteLock| it.release(thread))? {
                let message = "a thread unlocks a read-write lock, which it does not hold";
                return Err(context.report_fault(FindingKind::BadUnlock, message));
            }
            lock.record_use("unlocks").map(|()| 0)
        });
}

fn acquire(context: &Context, address: Pointer, is_write: bool, may_wait: bool) -> Run<i32> {
    let Some(lock) = SignedObject::find(context, address, SIGNATURE)? else { return Ok(EINVAL) };
    let thread = context.host.current_thread();
    let status = lock.update(|it: &mut ReadWriteLock| {
        if it.is_available(is_write) {
            it.acquire(thread, is_write);
            return 0;
        } else if it.writer == Some(thread) {
            return EDEADLK;
        }
        it.waiting_writer_count += u32::from(is_write && may_wait);
        EBUSY
    })?;
    if status == EBUSY && may_wait {
        let description =
            if is_write { "a read-write lock, to write" } else { "a read-write lock, to read" };
        lock.wait_until(
            description,
            None,
            |it: &ReadWriteLock| it.is_available(is_write),
            |it| {
                it.waiting_writer_count = it.waiting_writer_count.saturating_sub(is_write.into());
                it.acquire(thread, is_write);
            },
        )?;
    } else if status != 0 {
        return Ok(status);
    }
    lock.record_use(if is_write { "takes the write lock" } else { "takes the read lock" })
        .map(|()| 0)
}
