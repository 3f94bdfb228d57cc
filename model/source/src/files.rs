//! Bounded reads, hashes, and paths as Clang arguments.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use crate::error::{CompileError, WithPath};

/// The size limit of an input file, and by default of Clang's output.
pub const MAX_FILE_SIZE: u64 = 128 << 20;

/// Reads a regular file. A FIFO or a device might never end, so it is an error.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Err(io::Error::other(format!("larger than {} MiB", MAX_FILE_SIZE >> 20)));
    }
    Ok(bytes)
}

/// Reads a regular file as text, replacing invalid UTF-8.
pub fn read_text(path: &Path) -> Result<String, CompileError> {
    Ok(String::from_utf8_lossy(&read_file(path).with_path(path)?).into_owned())
}

/// Writes a file, creating its parent directories.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), CompileError> {
    fs::create_dir_all(get_parent(path)).and_then(|()| fs::write(path, bytes)).with_path(path)
}

/// Returns a 128-bit hash of `value`, as 32 hexadecimal digits.
pub fn compute_hash(value: &impl Hash) -> String {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    format!("{:032x}", hasher.digest128())
}

/// Returns the directory of `path`, which is `.` for a bare file name.
pub fn get_parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns `path` relative to `directory`, with links resolved, or unchanged if either is missing.
pub fn make_relative(path: &Path, directory: &Path) -> PathBuf {
    let compute =
        || pathdiff::diff_paths(path.canonicalize().ok()?, directory.canonicalize().ok()?);
    let relative = compute().unwrap_or_else(|| path.to_owned());
    if relative.as_os_str().is_empty() { ".".into() } else { relative }
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|it| it == first))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual == extension)
}

/// The extensions of C++, Objective-C++ and Swift.
pub const UNSUPPORTED_EXTENSIONS: [&str; 7] = ["C", "M", "cc", "cpp", "cxx", "mm", "swift"];

/// Whether `path` has the extension of a language that is not supported.
pub fn is_unsupported_language(path: &Path) -> bool {
    UNSUPPORTED_EXTENSIONS.iter().any(|extension| has_extension(path, extension))
}

/// Formats `path` so that Clang cannot read it as an option, a response file or a sysroot prefix.
pub fn format_argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with(['-', '@', '=', '$']) { format!("./{text}") } else { text.into_owned() }
}
