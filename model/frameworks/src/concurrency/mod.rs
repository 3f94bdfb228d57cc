//! Foundation's locks, threads, operations, run loops, timers and notifications.

mod current_thread;
mod locks;
mod notifications;
mod operation_queues;
mod operation_subclasses;
mod operations;
mod performing;
mod progress;
pub mod properties;
pub mod run_loops;
mod scheduling;
mod threads;
mod timers;

use archeck_llvm::Library;

pub fn define(library: &mut Library) {
    locks::define(library);
    threads::define(library);
    run_loops::define(library);
    timers::define(library);
    performing::define(library);
    operations::define(library);
    operation_subclasses::define(library);
    operation_queues::define(library);
    notifications::define(library);
    progress::define(library);
}
