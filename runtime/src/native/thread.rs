//! Each thread's state, and its cleanup when the thread exits.
//!
//! A pthread key owns the state, and a thread-local only caches its address: where thread-locals
//! are emulated, as on macOS, they are reset before the key's destructor runs.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use super::bias::BiasToken;
use super::fork::Lazy;
use super::free_list::Cache;
use super::{RUNTIME, abort, unwind};
use crate::THREAD_WORDS;

/// The red zone: the lowest part of the stack in use, in which no destructor starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct StackBounds {
    pub red_zone_start: usize,
    pub red_zone_end: usize,
}

impl StackBounds {
    pub const UNKNOWN: Self = Self { red_zone_start: 0, red_zone_end: usize::MAX };
}

/// Aligned to a cache line, so that it shares none with other allocations.
#[repr(C, align(64))]
pub(super) struct Thread {
    pub words: Cell<[u64; THREAD_WORDS]>,
    is_registered: bool,
    pub bias_token: Cell<Option<&'static BiasToken>>,
    pub stack: Cell<StackBounds>,
    pub cache: Cache,
    /// The guards of every lock, while this thread is in `fork`.
    pub fork_guards: Cell<Option<Box<dyn Any>>>,
}

impl Thread {
    const fn new(is_registered: bool) -> Self {
        Self {
            words: Cell::new([0; THREAD_WORDS]),
            is_registered,
            bias_token: Cell::new(None),
            stack: Cell::new(StackBounds::UNKNOWN),
            cache: Cache::new(),
            fork_guards: Cell::new(None),
        }
    }
}

#[repr(transparent)]
struct Placeholder(Thread);

// SAFETY: nothing writes to it: each of its values sends a caller of `get_cached` to a slow path.
unsafe impl Sync for Placeholder {}

static PLACEHOLDER: Placeholder = Placeholder(Thread::new(false));

/// POSIX runs key destructors after those of Rust's and C++'s thread-locals, which may still
/// release objects, and runs them again if the key is set again.
static STATE_KEY: Lazy<libc::pthread_key_t> = Lazy::new(|| {
    let mut key = 0;
    // SAFETY: `key` is writable, and `destroy_state` has a destructor's signature.
    if unsafe { libc::pthread_key_create(&mut key, Some(destroy_state)) } != 0 {
        abort(format_args!("pthread_key_create failed"));
    }
    key
});

/// The calling thread's state, or else a read-only placeholder with the initial values.
#[inline(always)]
pub(super) fn get_cached() -> &'static Thread {
    // SAFETY: the state lasts until the thread exits, and `Thread` is not `Sync`, so the reference
    // stays on that thread.
    unsafe { &*storage::get() }
}

/// The calling thread's state, which the first call creates.
#[inline(always)]
pub(super) fn get_current() -> &'static Thread {
    let thread = get_cached();
    if thread.is_registered { thread } else { register_thread() }
}

#[cold]
#[inline(never)]
extern "C" fn register_thread() -> &'static Thread {
    // SAFETY: the key is valid, and its value is null or this thread's state.
    unsafe {
        let mut state = libc::pthread_getspecific(*STATE_KEY);
        if state.is_null() {
            prevent_unload();
            state = Box::into_raw(Box::new(Thread::new(true))).cast();
            if libc::pthread_setspecific(*STATE_KEY, state) != 0 {
                abort(format_args!("pthread_setspecific failed"));
            }
        }
        storage::set(state.cast());
        &*state.cast()
    }
}

unsafe extern "C" fn destroy_state(state: *mut c_void) {
    storage::set(state.cast());
    // No caller is left to receive a destructor's panic, and the panic hook has reported it.
    unwind::retry_until_return(|| RUNTIME.exit_thread());
    storage::set(&PLACEHOLDER.0);
    // SAFETY: the box from `register_thread`, which neither the key nor the cache points to now.
    let thread = unsafe { Box::from_raw(state.cast::<Thread>()) };
    thread.cache.flush();
    if let Some(token) = thread.bias_token.take() {
        token.recycle();
    }
}

/// Keeps a shared library with this code loaded after `dlclose`, for [`destroy_state`] to run.
fn prevent_unload() {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if cfg!(target_feature = "crt-static") || IS_DONE.swap(true, Relaxed) {
        return;
    }
    // SAFETY: `dladdr` fills `module`, whose file name is then that of a loaded module.
    unsafe {
        let mut module: libc::Dl_info = mem::zeroed();
        if libc::dladdr(ptr::from_ref(&IS_DONE).cast(), &mut module) != 0
            && libc::dlopen(module.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD).is_null()
        {
            // The module is the executable. Clear the error, which the program did not cause.
            libc::dlerror();
        }
    }
}

/// In a shared library `thread_local!` costs a call to `__tls_get_addr`, and stable Rust cannot
/// select the initial-exec model, which is two instructions.
#[cfg(all(
    feature = "initial-exec-tls",
    target_arch = "x86_64",
    target_os = "linux",
    target_env = "gnu"
))]
mod storage {
    use std::arch::{asm, global_asm};

    use super::{PLACEHOLDER, Thread};

    // The symbol extends a mangled name, so each version of the crate has its own.
    global_asm!(
        ".pushsection .tdata.{0}_tls,\"awT\",@progbits",
        ".globl {0}_tls",
        ".hidden {0}_tls",
        ".type {0}_tls,@object",
        ".balign 8",
        "{0}_tls: .quad {0}",
        ".size {0}_tls,8",
        ".popsection",
        sym PLACEHOLDER,
    );

    #[inline(always)]
    pub fn get() -> *const Thread {
        let state;
        // SAFETY: the ELF sequence that loads an initial-exec thread-local.
        unsafe {
            asm!(
                "mov {0}, qword ptr [rip + {1}_tls@GOTTPOFF]",
                "mov {0}, qword ptr fs:[{0}]",
                out(reg) state,
                sym PLACEHOLDER,
                options(pure, readonly, nostack, preserves_flags),
            );
        }
        state
    }

    pub fn set(state: *const Thread) {
        // SAFETY: the ELF sequence that stores to an initial-exec thread-local.
        unsafe {
            asm!(
                "mov {0}, qword ptr [rip + {1}_tls@GOTTPOFF]",
                "mov qword ptr fs:[{0}], {2}",
                out(reg) _,
                sym PLACEHOLDER,
                in(reg) state,
                options(nostack, preserves_flags),
            );
        }
    }
}

#[cfg(not(all(
    feature = "initial-exec-tls",
    target_arch = "x86_64",
    target_os = "linux",
    target_env = "gnu"
)))]
mod storage {
    use std::cell::Cell;

    use super::{PLACEHOLDER, Thread};

    thread_local!(static STATE: Cell<*const Thread> = const { Cell::new(&PLACEHOLDER.0) });

    #[inline(always)]
    pub fn get() -> *const Thread {
        STATE.get()
    }

    pub fn set(state: *const Thread) {
        STATE.set(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::native::child::run_in_child;
    use crate::{Handle, Strong};

    /// Emulated TLS frees thread-locals in the destructor of an older key, so that the next access
    /// finds their initial values.
    #[test]
    fn thread_exit_drains_the_pools_after_thread_locals_are_reset() {
        unsafe extern "C" fn reset_thread_local(object: *mut c_void) {
            storage::set(&PLACEHOLDER.0);
            RUNTIME.autorelease(RUNTIME.retain(object.addr()));
            storage::set(&PLACEHOLDER.0);
        }
        run_in_child(&[], || {
            let mut key = 0;
            // SAFETY: `key` is writable, and the function has a destructor's signature.
            assert_eq!(unsafe { libc::pthread_key_create(&mut key, Some(reset_thread_local)) }, 0);
            let object = Strong::new(());
            let id = object.as_id();
            let fill_pools = move || {
                for _ in 0..100 {
                    RUNTIME.push_pool();
                    RUNTIME.autorelease(RUNTIME.retain(id));
                }
                // SAFETY: the key is valid.
                unsafe { libc::pthread_setspecific(key, ptr::without_provenance(id)) };
            };
            std::thread::spawn(fill_pools).join().unwrap();
            assert_eq!(Strong::count(&object), 1);
        });
    }
}
