//! What a library did in one execution: written by the child, and replayed by its parent.

use std::cell::RefCell;
use std::ffi::c_int;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, panic::resume_unwind};

use archeck_base::ClassId;
use archeck_objc::trace::Operation;
use archeck_objc::{Breach, Host, Limit, LockId, unsupported};
use serde::{Deserialize, Serialize};

/// Only the part that is written takes memory.
const CAPACITY: usize = 1 << 30;

/// One action of the library. Each but the first is a request to the [`Host`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Entry<'a> {
    Returned(usize),

    Dealloc(usize),
    Destruct(usize, ClassId),
    Copy(usize),
    CopyHelper {
        to: usize,
        from: usize,
    },
    DisposeHelper(usize),

    Step(usize),
    /// An atomic access with C's number for its ordering, and the object that it changed, if any.
    Atomic {
        address: usize,
        access: Access,
        order: c_int,
        changed: Option<(usize, u64)>,
    },
    Fence(c_int),
    WeakSwap,
    Lock(usize),
    Unlock(usize),
    Spin,
    WakeSpinners,
    Sleep(usize),
    Wake(usize),

    /// It does not export the named symbol.
    Unsupported(&'a str),
    /// It used the freed memory of the object at this address, or of none.
    UseAfterFree {
        object: usize,
        verb: &'a str,
        location: &'a str,
    },
    MemoryError(&'a str),
    Hang(&'a str),
    /// It used something that no hook models.
    Unmodelled(&'a str),
    /// It timed out and reached no hook, perhaps inside the named function of another library.
    Stalled {
        import: Option<&'a str>,
        is_blocked: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Access {
    Load,
    Store,
    Update,
}

/// The high bits are a compiler's own flags, and a consume counts as an acquire.
fn to_ordering(order: c_int) -> Ordering {
    match order & 0xff {
        0 => Ordering::Relaxed,
        1 | 2 => Ordering::Acquire,
        3 => Ordering::Release,
        4 => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    }
}

impl Entry<'_> {
    /// Performs the request on `host`. Both processes do, so their states stay equal.
    pub fn perform(self, host: &Host) -> usize {
        match self {
            Self::Returned(result) => return result,
            Self::Copy(object) => return host.copy(object),
            Self::WeakSwap => return host.fails_spuriously().into(),
            Self::Dealloc(object) => host.dealloc(object),
            Self::Destruct(object, class) => host.destruct(object, class),
            Self::CopyHelper { to, from } => host.copy_helper(to, from),
            Self::DisposeHelper(record) => host.dispose_helper(record),
            Self::Step(address) => host.yield_before_access(address),
            Self::Atomic { address, access, order, changed } => {
                let operation = match access {
                    Access::Load => Operation::Load(Some(to_ordering(order))),
                    Access::Store => Operation::Store(Some(to_ordering(order))),
                    Access::Update => Operation::Swap(to_ordering(order)),
                };
                host.order_access(address, operation, changed);
            }
            Self::Fence(order) => host.fence(to_ordering(order)),
            Self::Lock(number) => host.lock(LockId::Subject(number)),
            Self::Unlock(number) => host.unlock(LockId::Subject(number), || None),
            Self::Spin => host.spin(),
            Self::WakeSpinners => host.wake_spinners(),
            Self::Sleep(key) => host.sleep(key),
            Self::Wake(key) => host.wake(key),
            Self::Unsupported(name) => unsupported(intern_name(name)),
            Self::UseAfterFree { object, verb, location } => {
                let describe = |name: &str| format!("{verb} {name} after it was freed{location}");
                host.report_freed_access(object, describe)
            }
            Self::MemoryError(message) => host.report_breach(Breach::Memory, message.into()),
            Self::Hang(message) => host.report_breach(Breach::Hang, message.into()),
            Self::Unmodelled(name) => resume_unwind(Box::new(Limit::Unmodelled(intern_name(name)))),
            Self::Stalled { .. } => {
                host.report_breach(Breach::Hang, Breach::HANG_DESCRIPTION.into())
            }
        }
        0
    }
}

/// Leaks each distinct `name` once per thread, since a [`Limit`] borrows for `'static`.
fn intern_name(name: &str) -> &'static str {
    thread_local!(static NAMES: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });
    NAMES.with_borrow_mut(|names| {
        names.iter().copied().find(|&it| it == name).unwrap_or_else(|| {
            names.push(name.to_owned().leak());
            names[names.len() - 1]
        })
    })
}

/// Memory that a process shares with its children: a length, and then that many bytes of entries.
pub(crate) struct Journal(NonNull<AtomicUsize>);

impl Journal {
    pub fn new() -> io::Result<Self> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping, at an address that the kernel chooses.
        let start = unsafe { libc::mmap(ptr::null_mut(), CAPACITY, access, flags, -1, 0) };
        let start = NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED);
        start.map(Self).ok_or_else(io::Error::last_os_error)
    }

    /// Relaxed accesses suffice: the thread handoff orders the writers, and `waitpid` the reader.
    fn length(&self) -> &AtomicUsize {
        // SAFETY: the mapping starts with the length, and lasts as long as `self`.
        unsafe { self.0.as_ref() }
    }

    fn entries(&self) -> *mut [u8] {
        let start = self.0.as_ptr().wrapping_add(1).cast();
        ptr::slice_from_raw_parts_mut(start, CAPACITY - size_of::<usize>())
    }

    pub fn clear(&self) {
        self.length().store(0, Ordering::Relaxed);
    }

    /// Adds an entry, unless the journal is full.
    pub fn push(&self, entry: Entry<'_>) -> Option<()> {
        let length = self.length().load(Ordering::Relaxed);
        // SAFETY: only the child writes, one thread at a time, while its parent waits.
        let free_space = unsafe { &mut *self.entries() }.get_mut(length..)?;
        let written = postcard::to_slice(&entry, free_space).ok()?.len();
        self.length().store(length + written, Ordering::Relaxed);
        Some(())
    }

    /// The entry at byte `position`, and the position of the next.
    pub fn read(&self, position: usize) -> Option<(Entry<'_>, usize)> {
        let length = self.length().load(Ordering::Relaxed);
        // SAFETY: the child has ended, and the next is not forked until this execution is over.
        let unread = unsafe { &*self.entries() }.get(position..length)?;
        let (entry, rest) = postcard::take_from_bytes(unread).ok()?;
        Some((entry, length - rest.len()))
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        // SAFETY: every reference into the mapping borrows `self`.
        unsafe { libc::munmap(self.0.as_ptr().cast(), CAPACITY) };
    }
}
