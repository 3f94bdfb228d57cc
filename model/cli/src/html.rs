//! The file that `--html` writes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use archeck_checker::report::{Chapter, PAGE_START, page};

use crate::console::{CliError, Console, Result};
use crate::output_directory::OutputDirectory;

/// A page that is written once all its chapters are known.
pub struct Page {
    /// The output path, with symbolic links resolved. `None` if `--html` was not given.
    path: Option<PathBuf>,
    pub chapters: Vec<Chapter>,
}

impl Page {
    /// Rejects, before any work is done, a `path` that cannot be written or that holds other data.
    pub fn open(path: Option<&Path>, console: &Console) -> Result<Self> {
        let Some(path) = path else { return Ok(Self { path: None, chapters: Vec::new() }) };
        let mut start = Vec::new();
        if path.is_file() {
            let read = File::open(path)
                .and_then(|it| it.take(PAGE_START.len() as u64).read_to_end(&mut start));
            read.map_err(|error| CliError::at(path, error))?;
        }
        if path.is_dir() || !(start.is_empty() || start == PAGE_START.as_bytes()) {
            return Err(CliError::at(path, "is not an archeck report, so it is not replaced"));
        }
        let path =
            if path.is_file() { path.canonicalize().unwrap_or(path.into()) } else { path.into() };
        if !is_stream(&path) {
            OutputDirectory::open(get_parent(&path))?;
        }
        console.continue_without_stdout();
        Ok(Self { path: Some(path), chapters: Vec::new() })
    }

    /// Writes the page, atomically if the path is a regular file.
    pub fn write(self) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let text = page(&self.chapters);
        let result =
            if is_stream(path) { fs::write(path, text) } else { write_atomically(path, &text) };
        result.map_err(|error| CliError::at(path, error))
    }
}

fn is_stream(path: &Path) -> bool {
    path.exists() && !path.is_file()
}

fn get_parent(path: &Path) -> &Path {
    path.parent().filter(|parent| parent != &Path::new("")).unwrap_or(Path::new("."))
}

fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(get_parent(path))?;
    // `make_in` gives the default permissions, where `tempfile_in` would give owner-only ones.
    let mut file = tempfile::Builder::new().make_in(get_parent(path), |it| File::create_new(it))?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}
