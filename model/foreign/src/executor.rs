//! Runs an execution in a child on OS threads, and then replays it in the parent.

use std::rc::Rc;
use std::time::Duration;

use archeck_engine::{Executor, ProcessorClock, Shuttle, Timer, Workers};
use archeck_reference::ThreadId;

use crate::journal::Entry;
use crate::library::Library;
use crate::process::{Channel, Exit};
use crate::watchdog::{self, Stall};
use crate::{batch, child, os_threads, stack};

pub(crate) struct ForkExecutor {
    pub library: &'static Library,
    pub timeout: Duration,
}

impl ForkExecutor {
    /// Runs an execution in this process, which is a child, and exits if a call times out.
    fn run_with_timeout(&self, main: &dyn Fn(), workers: &dyn Workers) {
        let body = |thread| {
            if thread == 0 {
                main();
                return 0;
            }
            workers.run_thread(thread);
            workers.select_next_thread(&[])
        };
        let mut timer = Timer::new(self.timeout, ProcessorClock::PROCESS);
        let watch = workers.get_watch();
        os_threads::run_threads(&body, |thread| {
            let stall = watchdog::check_timeout(&mut timer, watch, thread);
            if let Some(Stall { is_blocked, frames }) = stall {
                let import = stack::find_import(&frames, &self.library.address_range);
                child::write_journal(Entry::Stalled { import: import.as_deref(), is_blocked });
                Exit::Done.exit_process();
            }
        });
    }
}

impl Executor for ForkExecutor {
    fn run(&self, main: &dyn Fn(), workers: Rc<dyn Workers>) {
        if batch::is_running() {
            self.run_with_timeout(main, &*workers);
            return batch::restore_snapshot();
        }
        let channel = Channel::for_current_thread();
        channel.run_forked(|| {
            child::enable_journal(channel.clone());
            self.run_with_timeout(main, &*workers);
        });
        Shuttle.run(main, workers);
    }

    fn switch(&self, thread: ThreadId) {
        if os_threads::is_running() {
            os_threads::switch_to(thread)
        } else {
            Shuttle.switch(thread)
        }
    }

    fn enforces_timeout(&self) -> bool {
        true
    }
}
