//! The state of an execution in the child, through which hooks make requests of the [`Host`].

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::time::Duration;

use archeck_objc::{Breach, Host};
use archeck_reference::ThreadId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::heap::Heap;
use crate::journal::Entry;
use crate::library::{Depth, Library, Symbol};
use crate::process::{Channel, Exit};

/// Threads are in a livelock after this many spins with no progress.
const MAX_SPINS: u32 = 2000;
/// This many consecutive rereads of unchanged words count as one spin.
const REREADS_PER_SPIN: u32 = 8;
/// A timed wait of at most this long may expire while the thread that it waits for is preempted. A
/// longer one expires only when no thread makes progress.
const SHORT_TIMEOUT: Duration = Duration::from_millis(500);
/// The clock's value at the start of an execution, which is later than while libraries load.
const START_TIME: Duration = Duration::from_secs(10);

pub(crate) type Destructor = extern "C" fn(*mut c_void);

/// Used only by the running thread. No `RefCell` borrow lasts across a request to the host.
pub(crate) struct Child {
    pub host: Host,
    pub library: &'static Library,
    pub heap: RefCell<Heap>,
    /// An entry for each time that a lock was taken and not yet released.
    pub holds: RefCell<Vec<Hold>>,
    lock_numbers: RefCell<FxHashMap<usize, usize>>,
    /// The threads in [`Self::wait_on`], oldest first.
    waiters: RefCell<Vec<Waiter>>,
    /// The simulated time.
    pub clock: Cell<Duration>,
    /// The destructors of C++ `thread_local` variables, oldest first.
    pub destructors: RefCell<Vec<(ThreadId, Destructor, *mut c_void)>>,
    pub constants: RefCell<FxHashSet<usize>>,
    /// Whether the program has started. Class registration is not scheduled or checked.
    pub has_started: Cell<bool>,
    /// Whether the library has mapped memory, which a snapshot cannot undo.
    pub has_mapped: Cell<bool>,
    spins: RefCell<SpinState>,
}

/// One acquisition of the lock at address `lock`.
#[derive(Clone, Copy)]
pub(crate) struct Hold {
    pub thread: ThreadId,
    pub lock: usize,
    pub kind: LockKind,
}

/// The type of a mutex, or the side of a read-write lock.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LockKind {
    Normal,
    Recursive,
    ErrorCheck,
    Read,
    Write,
}

struct Waiter {
    thread: ThreadId,
    address: usize,
    is_timed: bool,
}

/// What has happened since a thread last made progress.
#[derive(Default)]
struct SpinState {
    spin_count: u32,
    read_addresses: FxHashSet<usize>,
    reread_count: u32,
}

// These are written only in a child, and used there only by the running thread.
static mut CHILD: Option<Rc<Child>> = None;
static mut CHANNEL: Option<Rc<Channel>> = None;

/// Makes this child record the library's actions, for its parent to replay.
pub(crate) fn enable_journal(channel: Rc<Channel>) {
    // SAFETY: the child has one thread so far.
    unsafe { CHANNEL = Some(channel) };
}

/// Appends `entry` to the journal, if that is enabled.
pub(crate) fn write_journal(entry: Entry<'_>) {
    // SAFETY: `CHANNEL` is not written once the child has a second thread.
    let channel = unsafe { (&raw const CHANNEL).as_ref() }.and_then(Option::as_ref);
    if channel.is_some_and(|it| it.journal.push(entry).is_none()) {
        Exit::OutOfMemory.exit_process();
    }
}

/// Replaces the current execution. The old one is freed when its last user drops it.
pub(crate) fn replace_current(child: Option<Child>) -> Option<Rc<Child>> {
    // SAFETY: no reference into `CHILD` outlives `get_current`.
    unsafe { (&raw mut CHILD).replace(child.map(Rc::new)) }
}

/// The execution that this process was forked for, if any.
pub(crate) fn get_current() -> Option<Rc<Child>> {
    // SAFETY: only the running thread writes `CHILD`, or changes its reference count.
    unsafe { (&raw const CHILD).as_ref() }?.clone()
}

/// The same, once its program has started.
pub(crate) fn get_started() -> Option<Rc<Child>> {
    get_current().filter(|child| child.has_started.get())
}

pub(crate) fn expect_current() -> Rc<Child> {
    get_current().expect("the library runs programs only in a child")
}

impl Child {
    pub fn new(library: &'static Library, host: Host, heap: Heap) -> Self {
        Self {
            host,
            library,
            heap: RefCell::new(heap),
            holds: RefCell::default(),
            lock_numbers: RefCell::default(),
            waiters: RefCell::default(),
            clock: Cell::new(START_TIME),
            destructors: RefCell::default(),
            constants: RefCell::default(),
            has_started: Cell::new(false),
            has_mapped: Cell::new(false),
            spins: RefCell::default(),
        }
    }

    /// The address of `symbol`. If it is not exported, the execution ends as inconclusive.
    pub fn get_export(&self, symbol: Symbol) -> usize {
        match self.library.exports[symbol as usize] {
            0 => self.end_execution(Entry::Unsupported(symbol.name())),
            address => address,
        }
    }

    /// As [`Library::call`], for a `function` that may not be exported.
    pub fn call<const N: usize>(&self, function: Symbol, arguments: [usize; N]) -> usize {
        self.get_export(function);
        self.library.call(function, arguments)
    }

    /// Runs `work`, which calls the library, and journals its result.
    pub fn enter_library(&self, work: impl FnOnce() -> usize) -> usize {
        let result = work();
        self.record_progress();
        self.send_request(Entry::Returned(result));
        result
    }

    /// Runs the program's code for the library.
    pub fn run_callback(&self, callback: Entry<'_>) -> usize {
        self.record_progress();
        self.send_request(callback)
    }

    /// Journals `entry` and performs it. Nothing unwinds into the library: once the execution has
    /// ended, the journal is complete and the child exits.
    pub fn send_request(&self, entry: Entry<'_>) -> usize {
        write_journal(entry);
        match panic::catch_unwind(AssertUnwindSafe(|| entry.perform(&self.host))) {
            Ok(result) if !self.host.has_ended() => result,
            _ => Exit::Done.exit_process(),
        }
    }

    /// Makes a request that ends the execution.
    pub fn end_execution(&self, entry: Entry<'_>) -> ! {
        self.send_request(entry);
        Exit::Done.exit_process()
    }

    /// No API makes an object immortal. So a constant is an instance that is retained whenever
    /// the program transfers a reference to it, which the program need not own.
    pub fn retain_if_constant(&self, value: usize) -> usize {
        let is_constant = self.constants.borrow().contains(&value);
        if is_constant { self.call(Symbol::objc_retain, [value]) } else { value }
    }

    /// Ends the execution with a memory error, located at the library's innermost frame.
    pub fn report_memory_error(&self, message: &str) -> ! {
        let location = self.library.format_location();
        self.end_execution(Entry::MemoryError(&format!("{message}{location}")))
    }

    /// Ends the execution if the running call has timed out.
    pub fn check_timeout(&self) {
        if self.host.has_timed_out() {
            self.end_execution(Entry::Hang(Breach::HANG_DESCRIPTION));
        }
    }

    /// A scheduling point.
    pub fn yield_before_access(&self, address: usize) {
        self.check_timeout();
        if self.host.is_concurrent() {
            self.send_request(Entry::Step(address));
        }
    }

    /// An ordinary build has no other scheduling point in the code after an unlock.
    pub fn yield_after_unlock(&self, address: usize) {
        if self.library.depth == Depth::Calls {
            self.yield_before_access(address);
        }
    }

    pub fn holds_any_lock(&self) -> bool {
        let thread = self.host.current_thread();
        self.holds.borrow().iter().any(|hold| hold.thread == thread)
    }

    /// Locks are numbered from 1, in the order of their first use.
    pub fn get_lock_number(&self, lock: usize) -> usize {
        let mut numbers = self.lock_numbers.borrow_mut();
        let next = numbers.len() + 1;
        *numbers.entry(lock).or_insert(next)
    }

    /// Adds `duration` to the clock, and returns the new time.
    pub fn advance_clock(&self, duration: Duration) -> Duration {
        self.clock.set(self.clock.get().saturating_add(duration));
        self.clock.get()
    }

    /// Waits for [`Self::wake_waiters`] on `address`, and returns 0 or `ETIMEDOUT`. With a
    /// `deadline`, it may also return 0 spuriously.
    pub fn wait_on(&self, address: usize, deadline: Option<Duration>) -> c_int {
        let thread = self.host.current_thread();
        self.waiters.borrow_mut().push(Waiter { thread, address, is_timed: deadline.is_some() });
        let Some(deadline) = deadline else {
            self.send_request(Entry::Sleep(thread.into()));
            return 0;
        };
        self.spin_once();
        let was_woken =
            self.waiters.borrow_mut().extract_if(.., |it| it.thread == thread).count() == 0;
        let remaining = deadline.saturating_sub(self.clock.get());
        let may_progress = self.spins.borrow().spin_count < MAX_SPINS / 2;
        if was_woken || (remaining > SHORT_TIMEOUT && may_progress) {
            return 0;
        }
        self.advance_clock(remaining);
        libc::ETIMEDOUT
    }

    /// Wakes up to `max_count` of the threads that wait on `address`, and returns how many.
    pub fn wake_waiters(&self, address: usize, max_count: usize) -> usize {
        let is_match = |it: &mut Waiter| it.address == address;
        let woken: Vec<_> =
            self.waiters.borrow_mut().extract_if(.., is_match).take(max_count).collect();
        for waiter in &woken {
            self.record_progress();
            self.send_request(Entry::Wake(waiter.thread.into()));
        }
        woken.len()
    }

    pub fn has_untimed_waiter(&self, address: usize) -> bool {
        self.waiters.borrow().iter().any(|it| it.address == address && !it.is_timed)
    }

    /// Records a change that a spinning thread may be waiting for.
    pub fn record_progress(&self) {
        let mut spins = self.spins.borrow_mut();
        spins.read_addresses.clear();
        if std::mem::take(&mut spins.spin_count) > 0 {
            drop(spins);
            self.send_request(Entry::WakeSpinners);
        }
    }

    /// Records a read of the shared word at `address`, which may be part of a busy wait.
    pub fn record_poll(&self, address: usize) {
        let mut spins = self.spins.borrow_mut();
        let is_new = spins.read_addresses.insert(address);
        spins.reread_count = if is_new { 0 } else { spins.reread_count + 1 };
        if spins.reread_count == REREADS_PER_SPIN {
            spins.reread_count = 0;
            drop(spins);
            self.spin_once();
        }
    }

    /// One iteration of a busy wait.
    pub fn spin_once(&self) {
        self.check_timeout();
        self.spins.borrow_mut().spin_count += 1;
        if self.spins.borrow().spin_count > MAX_SPINS {
            self.end_execution(Entry::Hang("spins forever, while no other thread makes progress"));
        }
        self.send_request(Entry::Spin);
    }
}
