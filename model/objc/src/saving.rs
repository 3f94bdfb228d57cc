//! Writes saved failures.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes `text` to `PREFIX-HASH.EXTENSION` in `directory`, atomically. No other file is replaced.
///
/// # Errors
/// If `directory` cannot be created or written.
pub fn write_failure_file(
    directory: &Path,
    prefix: &str,
    extension: &str,
    text: &str,
) -> io::Result<PathBuf> {
    fs::create_dir_all(directory)?;
    let hash = xxhash_rust::xxh64::xxh64(text.as_bytes(), 0) as u32;
    let stem = format!("{prefix}-{hash:08x}");
    let mut path = directory.join(format!("{stem}.{extension}"));
    // `make_in` gives the default permissions, where `tempfile_in` would give owner-only ones.
    let mut temporary =
        tempfile::Builder::new().make_in(directory, |path| fs::File::create_new(path))?;
    temporary.write_all(text.as_bytes())?;
    for copy in 2.. {
        match temporary.persist_noclobber(&path) {
            Ok(_) => break,
            Err(error) if error.error.kind() == io::ErrorKind::AlreadyExists => {
                temporary = error.file
            }
            Err(other) => return Err(other.error),
        }
        if fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes()) {
            break;
        }
        path = directory.join(format!("{stem}-{copy}.{extension}"));
    }
    Ok(path)
}
