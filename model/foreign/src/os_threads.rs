//! OS threads that run one at a time, so that each has its own thread-local storage in the library.

use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::time::UNIX_EPOCH;
use std::{mem, ptr};

use archeck_engine::TICK;
use archeck_objc::limits;
use archeck_reference::ThreadId;

use crate::process::Exit;

const STACK_SIZE: usize = 1 << 20;
/// The index of the thread that starts the execution, and waits for its end.
const SUPERVISOR: usize = limits::THREADS;

/// Runs a thread to its end, and returns the thread to run next.
type Body<'a> = dyn Fn(ThreadId) -> ThreadId + 'a;

struct ThreadHandoff {
    /// Set only while [`run_threads`] borrows it.
    body: Cell<Option<*const Body<'static>>>,
    running_index: Cell<usize>,
    /// Whether a thread has started and not exited, and so waits on its semaphore.
    is_alive: [Cell<bool>; SUPERVISOR + 1],
    semaphores: UnsafeCell<[libc::sem_t; SUPERVISOR + 1]>,
}

// SAFETY: it is written only in a child, where only the running thread uses it or any other state
// of the execution. The semaphores order each running thread before the next.
unsafe impl Sync for ThreadHandoff {}

static HANDOFF: ThreadHandoff = ThreadHandoff {
    body: Cell::new(None),
    running_index: Cell::new(SUPERVISOR),
    is_alive: [const { Cell::new(false) }; SUPERVISOR + 1],
    // SAFETY: a semaphore is plain data, and `run_threads` initializes it.
    semaphores: unsafe { mem::zeroed() },
};

/// The kernel's ID of the running thread. It guards no data, so it has no partner.
static RUNNING_THREAD: AtomicI32 = AtomicI32::new(0);

/// Whether this process is a child in the middle of an execution.
pub(crate) fn is_running() -> bool {
    HANDOFF.body.get().is_some()
}

/// Runs `body` on new threads. Meanwhile this thread calls `on_tick` after each [`TICK`], with
/// the kernel's ID of the running thread.
pub(crate) fn run_threads(body: &Body<'_>, mut on_tick: impl FnMut(c_int)) {
    HANDOFF.is_alive[SUPERVISOR].set(true);
    // SAFETY: no thread waits on a semaphore yet. Every call of `body` has returned by the time
    // that the supervisor's semaphore is posted, and `on_tick` does not unwind.
    unsafe {
        (0..=SUPERVISOR).for_each(|index| _ = libc::sem_init(get_semaphore(index), 0, 0));
        HANDOFF.body.set(Some(mem::transmute::<&Body<'_>, *const Body<'static>>(body)));
        resume_thread(0);
        while libc::sem_timedwait(get_semaphore(SUPERVISOR), &get_next_tick()) != 0 {
            on_tick(RUNNING_THREAD.load(Relaxed));
        }
    }
    HANDOFF.body.set(None);
}

/// Resumes or starts `thread`, and blocks until this thread is resumed.
pub(crate) fn switch_to(thread: ThreadId) {
    let semaphore = get_semaphore(HANDOFF.running_index.get());
    let id = RUNNING_THREAD.load(Relaxed);
    resume_thread(thread.into());
    // SAFETY: the semaphore was initialized. A wait fails only if a signal interrupts it.
    while unsafe { libc::sem_wait(semaphore) } != 0 {}
    RUNNING_THREAD.store(id, Relaxed);
}

fn get_semaphore(index: usize) -> *mut libc::sem_t {
    HANDOFF.semaphores.get().cast::<libc::sem_t>().wrapping_add(index)
}

fn get_next_tick() -> libc::timespec {
    let time = UNIX_EPOCH.elapsed().unwrap_or_default() + TICK;
    libc::timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos().into() }
}

fn resume_thread(index: usize) {
    HANDOFF.running_index.set(index);
    if HANDOFF.is_alive[index].replace(true) {
        // SAFETY: the semaphore was initialized.
        unsafe { libc::sem_post(get_semaphore(index)) };
    } else if !spawn_thread() {
        Exit::OutOfMemory.exit_process();
    }
}

/// `std::thread::spawn` takes locks that another thread may have held at the fork.
fn spawn_thread() -> bool {
    extern "C" fn run_body(_: *mut c_void) -> *mut c_void {
        let index = HANDOFF.running_index.get();
        // SAFETY: `gettid` has no preconditions.
        RUNNING_THREAD.store(unsafe { libc::syscall(libc::SYS_gettid) } as c_int, Relaxed);
        // SAFETY: `run_threads` borrows the body until thread 0, which exits last, resumes it.
        let body = unsafe { &*HANDOFF.body.get().expect("an execution is running") };
        let next = body(index as ThreadId);
        HANDOFF.is_alive[index].set(false);
        resume_thread(if index == 0 { SUPERVISOR } else { next.into() });
        ptr::null_mut()
    }
    // SAFETY: the attributes are initialized before they are used, and own no memory.
    unsafe {
        let (mut attributes, mut thread) = (mem::zeroed(), 0);
        libc::pthread_attr_init(&mut attributes);
        libc::pthread_attr_setstacksize(&mut attributes, STACK_SIZE);
        libc::pthread_attr_setdetachstate(&mut attributes, libc::PTHREAD_CREATE_DETACHED);
        libc::pthread_create(&mut thread, &attributes, run_body, ptr::null_mut()) == 0
    }
}
