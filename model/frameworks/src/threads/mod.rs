//! POSIX threads, the system's locks and atomics, sleeping and the clocks.

mod atomics;
mod clocks;
mod conditions;
mod errors;
mod keys;
mod lifecycle;
mod mach_semaphores;
mod mutexes;
mod objects;
mod read_write_locks;
mod semaphores;

use archeck_llvm::Library;

pub use self::clocks::read_timespec;
pub use self::conditions::{signal_waiters, wait_for_signal};
pub use self::keys::set_exit_handler;

pub fn define(library: &mut Library) {
    atomics::define(library);
    clocks::define(library);
    conditions::define(library);
    keys::define(library);
    lifecycle::define(library);
    mach_semaphores::define(library);
    mutexes::define(library);
    read_write_locks::define(library);
    semaphores::define(library);
}
