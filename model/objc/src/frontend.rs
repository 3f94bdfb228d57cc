//! What a source language provides.

use std::fmt::Debug;
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use archeck_base::{FindingKind, Heap};

use crate::{Advice, Interpreter, ProgramInfo, Schedule};

/// One program in some language.
pub trait Frontend: Debug + Send + Sync {
    /// An interpreter for any number of executions, one after another.
    fn create_interpreter(&self) -> Rc<dyn Interpreter>;
    /// The text of a file that replays a failure.
    fn format_failure(&self, kind: FindingKind, schedule: &Schedule, heap: Heap) -> String;
    /// Saves such a text in a new file in `directory`.
    fn save_failure(&self, directory: &Path, kind: FindingKind, text: &str) -> io::Result<PathBuf>;
    /// A usual fix, in the language's own terms, if the language can have that cause.
    fn describe_advice(&self, advice: &Advice) -> Option<String>;
}

/// A program that is ready to run. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Executable {
    pub info: Arc<ProgramInfo>,
    pub frontend: Arc<dyn Frontend>,
}

impl Deref for Executable {
    type Target = ProgramInfo;

    fn deref(&self) -> &ProgramInfo {
        &self.info
    }
}

impl AsRef<Self> for Executable {
    fn as_ref(&self) -> &Self {
        self
    }
}
