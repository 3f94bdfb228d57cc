//! The directory that failures are saved in.

use std::io;
use std::path::{Path, PathBuf};

use crate::arguments::Subject;
use crate::console::{CliError, Result, quote_path};
use crate::input::LoadedProgram;

/// A directory that was checked to be writable. It is created when the first failure is saved.
#[derive(Clone, Copy)]
pub struct OutputDirectory<'a>(&'a Path);

impl<'a> OutputDirectory<'a> {
    /// Checks that files can be saved in `directory`, without creating it.
    pub fn open(directory: &'a Path) -> Result<Self> {
        let existing = directory.ancestors().find(|path| path.symlink_metadata().is_ok());
        tempfile::tempfile_in(existing.unwrap_or(Path::new("."))).map_err(|error| {
            CliError::at(directory, format!("cannot write here: {}", error.kind()))
        })?;
        Ok(Self(directory))
    }

    /// Calls `write` with the directory's path.
    pub fn save(self, write: impl FnOnce(&Path) -> io::Result<PathBuf>) -> Result<PathBuf> {
        let result = write(self.0);
        result.map_err(|error| CliError::at(self.0, format!("cannot save a failure: {error}")))
    }
}

/// The line that says where a failure is, and how to see it again with `options`.
pub fn format_replay_hint(saved: &Path, options: &str) -> String {
    format!("Saved. To see it again: archeck replay {}{options}", quote_path(saved))
}

/// The options that replay a failure of `program`, and that a saved file is not trusted to set.
pub fn format_replay_options(program: &LoadedProgram, subject: &Subject) -> String {
    let LoadedProgram::Compiled(program) = program else { return subject.format_target_options() };
    let words = program.list_replay_arguments();
    words.iter().map(|word| format!(" {}", shlex::try_quote(word).unwrap_or_default())).collect()
}
