//! Forks a child, and reports how it terminated.

use std::cell::{Cell, OnceCell};
use std::ffi::{CStr, c_int};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::mem;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::ExitStatusExt;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitStatus;
use std::rc::Rc;
use std::sync::{PoisonError, RwLock};

use crate::journal::Journal;

/// Read while forking and written while loading, so that no child sees a partly loaded library.
pub(crate) static FORK_LOCK: RwLock<()> = RwLock::new(());

const LOAD_TIMEOUT_SECONDS: u32 = 10;
/// How many bytes from the end of the library's output a report quotes.
const OUTPUT_TAIL_SIZE: u64 = 300;

/// The checker's exit codes for a child, which a library is unlikely to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 113,
    OutOfMemory = 115,
}

impl Exit {
    pub fn exit_process(self) -> ! {
        // SAFETY: nothing in a child needs cleaning up.
        unsafe { libc::_exit(self as c_int) }
    }
}

/// What a thread shares with the children that it forks, one after another.
pub(crate) struct Channel {
    pub journal: Journal,
    output: File,
    /// The last child's exit status.
    status: Cell<ExitStatus>,
}

impl Channel {
    fn new() -> io::Result<Self> {
        let journal = Journal::new()?;
        Ok(Self { journal, output: create_memory_file()?, status: Cell::default() })
    }

    pub fn for_current_thread() -> Rc<Self> {
        thread_local!(static CHANNEL: OnceCell<Rc<Channel>> = const { OnceCell::new() });
        let new = || Rc::new(Self::new().expect("mmap and memfd_create succeed"));
        CHANNEL.with(|channel| channel.get_or_init(new).clone())
    }

    /// Runs `work` in a child, and waits for it to exit.
    pub fn run_forked(&self, work: impl FnOnce()) {
        let guard = FORK_LOCK.read().unwrap_or_else(PoisonError::into_inner);
        self.fork_with_guard(guard, work).expect("fork and waitpid succeed");
    }

    fn fork_with_guard<G>(&self, guard: G, work: impl FnOnce()) -> io::Result<()> {
        self.journal.clear();
        if (&self.output).stream_position()? > 0 {
            self.output.set_len(0)?;
            (&self.output).rewind()?;
        }
        // SAFETY: glibc keeps its allocator usable in the child, which takes no other lock that
        // another thread could have held.
        let child = unsafe { libc::fork() };
        if child == 0 {
            isolate_child(&self.output);
            _ = panic::catch_unwind(AssertUnwindSafe(work));
            Exit::Done.exit_process();
        }
        drop(guard);
        let mut status = 0;
        // SAFETY: `status` is writable.
        while child < 0 || unsafe { libc::waitpid(child, &mut status, 0) } < 0 {
            let error = io::Error::last_os_error();
            if child < 0 || error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        self.status.set(ExitStatus::from_raw(status));
        Ok(())
    }

    /// The last child's exit code, or else how the library terminated it.
    pub fn get_exit(&self) -> Result<Exit, String> {
        let status = self.status.get();
        let exits = [Exit::Done, Exit::OutOfMemory];
        exits.into_iter().find(|&exit| status.code() == Some(exit as c_int)).ok_or_else(|| {
            let cause = match status.signal() {
                Some(libc::SIGABRT) => "aborted".to_owned(),
                Some(libc::SIGALRM) => "timed out".to_owned(),
                Some(signal) => {
                    // SAFETY: glibc returns a C string that lasts until this thread's next call.
                    let name = unsafe { CStr::from_ptr(libc::strsignal(signal)) };
                    format!("crashed ({})", name.to_string_lossy().to_lowercase())
                }
                None => format!("exited with status {}", status.code().unwrap_or_default()),
            };
            match self.read_output_tail() {
                Ok(tail) if !tail.is_empty() => format!("{cause} with output {tail:?}"),
                _ => cause,
            }
        })
    }

    fn read_output_tail(&self) -> io::Result<String> {
        let (mut output, mut bytes) = (&self.output, Vec::new());
        let end = output.stream_position()?;
        output.seek(io::SeekFrom::Start(end.saturating_sub(OUTPUT_TAIL_SIZE)))?;
        output.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
    }
}

/// Runs `load` in a child, and describes its failure. The caller holds [`FORK_LOCK`].
pub(crate) fn run_in_child(load: impl FnOnce()) -> io::Result<Result<(), String>> {
    let channel = Channel::new()?;
    channel.fork_with_guard((), || {
        // SAFETY: `alarm` has no preconditions.
        unsafe { libc::alarm(LOAD_TIMEOUT_SECONDS) };
        load();
    })?;
    Ok(channel.get_exit().map(drop))
}

pub(crate) fn create_memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string.
    match unsafe { libc::memfd_create(c"archeck".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, and nothing else owns it.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

/// Redirects a new child's output, and makes it exit with its parent.
fn isolate_child(output: &File) {
    // SAFETY: plain system calls with valid arguments.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        // A crash is routine here, and must not cost a core dump.
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::dup2(output.as_raw_fd(), libc::STDOUT_FILENO);
        libc::dup2(output.as_raw_fd(), libc::STDERR_FILENO);
        // Ctrl-C reaches the whole group, and the parent handles it.
        libc::signal(libc::SIGINT, libc::SIG_IGN);
        libc::signal(libc::SIGSEGV, libc::SIG_DFL);
        libc::signal(libc::SIGBUS, libc::SIG_DFL);
        libc::signal(libc::SIGALRM, libc::SIG_DFL);
        // One thread runs at a time, and a handoff is fastest on one processor.
        if let Ok(processor @ ..1024) = usize::try_from(libc::sched_getcpu()) {
            let mut set: libc::cpu_set_t = mem::zeroed();
            libc::CPU_SET(processor, &mut set);
            libc::sched_setaffinity(0, size_of_val(&set), &set);
        }
    }
}
