//! Reports a call that never returns and never uses the host. Only ending the process stops one.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{PoisonError, RwLock};
use std::{env, process};

use archeck_base::{FindingKind, Heap};

use crate::{Breach, Executable, Schedule};

/// An execution in which a call passed [`Target::patience`](crate::Target::patience).
pub struct Hang {
    pub(crate) executable: Executable,
    /// The execution's choices up to the call.
    pub schedule: Schedule,
    /// Its heap policy.
    pub heap: Heap,
}

type Handler = Box<dyn Fn(&Hang) + Send + Sync>;

static HANDLER: RwLock<Option<Handler>> = RwLock::new(None);

/// Replaces what is done with a hang before the process exits with status 1. By default it is
/// printed, and saved in the directory that `ARCHECK_OUT` names, or else in `archeck-failures`.
pub fn set_hang_handler(handler: impl Fn(&Hang) + Send + Sync + 'static) {
    *HANDLER.write().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(handler));
}

impl Hang {
    /// The whole program, with the schedule that replays the hang.
    pub fn format_program(&self) -> String {
        self.executable.frontend.format_failure(FindingKind::Divergence, &self.schedule, self.heap)
    }

    /// Saves that program in `directory`, and prints it and its path on standard error.
    pub fn save_and_print(&self, directory: &Path) {
        let text = self.format_program();
        let saved =
            self.executable.frontend.save_failure(directory, FindingKind::Divergence, &text);
        let save_status = match saved {
            Ok(path) => format!("Saved as {path:?}"),
            Err(error) => format!("It could not be saved in {directory:?}: {error}"),
        };
        // `eprintln!` would be captured by a test harness, and lost at the exit.
        _ = writeln!(
            io::stderr(),
            "\ndivergence: the runtime {}, in this program:\n\n{text}\n{save_status}",
            Breach::HANG_DESCRIPTION
        );
    }

    pub(crate) fn report_and_exit(&self) -> ! {
        match &*HANDLER.read().unwrap_or_else(PoisonError::into_inner) {
            Some(handler) => handler(self),
            None => {
                let directory = env::var_os("ARCHECK_OUT").unwrap_or("archeck-failures".into());
                self.save_and_print(directory.as_ref());
            }
        }
        process::exit(1)
    }
}
