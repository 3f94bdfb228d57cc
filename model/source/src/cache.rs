//! The cache directory: the embedded headers, and IR by key.
//!
//! Every file appears by an atomic rename, so concurrent processes need no lock.

use std::cmp::Reverse;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::time::{Duration, SystemTime};

use archeck_frameworks::headers::iter_headers;
use etcetera::BaseStrategy;
use tempfile::{NamedTempFile, TempDir};

use crate::error::{CompileError, WithPath};
use crate::files::{compute_hash, get_parent, read_file};

/// The total size of the IR that eviction keeps.
pub const MAX_CACHE_SIZE: u64 = 512 << 20;
/// How long another version's headers stay after their last use.
const MAX_HEADER_AGE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The output of one Clang run.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Entry {
    pub ir: String,
    /// Every file that Clang read.
    pub dependencies: Vec<PathBuf>,
    /// A hash of the state of `dependencies`, if all were readable.
    pub fingerprint: Option<String>,
    /// The missing headers that were replaced by empty ones.
    pub stand_ins: Vec<String>,
    /// Why there is no IR, as a verb phrase about the file.
    pub omission_reason: Option<String>,
}

pub struct Cache {
    pub header_directory: PathBuf,
    ir_directory: PathBuf,
    /// Owns the fallback directory.
    _temporary_directory: Option<TempDir>,
}

impl Cache {
    /// Opens `directory`, else `$ARCHECK_CACHE`, else the platform's cache directory. If that
    /// cannot be written, a temporary directory is used.
    pub fn open(directory: Option<&Path>) -> Result<Self, CompileError> {
        let root = (directory.map(Path::to_owned))
            .or_else(|| std::env::var_os("ARCHECK_CACHE").filter(|v| !v.is_empty()).map(Into::into))
            .or_else(|| {
                let strategy = etcetera::base_strategy::choose_native_strategy().ok()?;
                Some(strategy.cache_dir().join("archeck"))
            })
            .and_then(|root| path::absolute(root).ok())
            // `-fdebug-prefix-map` and `#import` cannot escape these characters.
            .filter(|root| root.to_str().is_some_and(|text| !text.contains(['=', '"'])));
        if let Some(cache) = root.and_then(|root| Self::create(&root).ok()) {
            return Ok(cache);
        }
        let directory = create_temporary_directory()?;
        let cache = Self::create(directory.path()).with_path(directory.path())?;
        Ok(Self { _temporary_directory: Some(directory), ..cache })
    }

    fn create(root: &Path) -> io::Result<Self> {
        let ir_directory = root.join("ir");
        fs::create_dir_all(&ir_directory)?;
        tempfile::tempfile_in(&ir_directory)?;
        let headers: Vec<_> = iter_headers().collect();
        let header_directory = root.join("headers").join(compute_hash(&headers));
        fs::create_dir_all(&header_directory)?;
        mark_used(&header_directory);
        // Comparing each file also repairs a directory that a cache cleaner has partly deleted.
        for (name, text) in headers {
            let path = header_directory.join(name);
            let is_current = || read_file(&path).is_ok_and(|bytes| bytes == text.as_bytes());
            if !is_current() {
                let file = write_temporary_file(get_parent(&path), text.as_bytes())?;
                // Replacing an equal file would change its inode under a running Clang.
                if let Err(error) = file.persist_noclobber(&path)
                    && !is_current()
                {
                    error.file.persist(&path)?;
                }
            }
        }
        Ok(Self { header_directory, ir_directory, _temporary_directory: None })
    }

    pub fn load_entry(&self, key: &str) -> Option<Entry> {
        let path = self.ir_directory.join(key);
        mark_used(&path);
        serde_json::from_slice(&read_file(&path).ok()?).ok()
    }

    pub fn store_entry(&self, key: &str, entry: &Entry) -> io::Result<()> {
        let file = write_temporary_file(&self.ir_directory, &serde_json::to_vec(entry)?)?;
        file.persist(self.ir_directory.join(key))?;
        Ok(())
    }

    /// Deletes the least recently used IR beyond `max_size` bytes, and obsolete headers.
    pub fn evict_entries(&self, max_size: u64) {
        let mut entries = list_entries(&self.ir_directory);
        entries.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
        let mut total_size = 0;
        for (path, metadata) in entries {
            total_size += metadata.len();
            if total_size > max_size {
                let _ = fs::remove_file(path);
            }
        }
        for (path, metadata) in list_entries(get_parent(&self.header_directory)) {
            let age = metadata.modified().ok().and_then(|time| time.elapsed().ok());
            if path != self.header_directory && age > Some(MAX_HEADER_AGE) {
                let _ = fs::remove_dir_all(path);
            }
        }
    }
}

pub fn create_temporary_directory() -> Result<TempDir, CompileError> {
    TempDir::with_prefix("archeck-").with_path(&std::env::temp_dir())
}

fn write_temporary_file(directory: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(directory)?;
    // The name has the form of a hash, so that eviction deletes it if this process is killed.
    let mut file = tempfile::Builder::new().prefix("").rand_bytes(32).tempfile_in(directory)?;
    file.write_all(bytes)?;
    Ok(file)
}

fn mark_used(path: &Path) {
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

/// Lists the entries named like a hash. Others are not ours to delete.
fn list_entries(directory: &Path) -> Vec<(PathBuf, Metadata)> {
    let is_hash = |name: &[u8]| name.len() == 32 && name.iter().all(u8::is_ascii_alphanumeric);
    (fs::read_dir(directory).into_iter().flatten().flatten())
        .filter(|entry| is_hash(entry.file_name().as_encoded_bytes()))
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicts_least_recently_used_entries() {
        let directory = TempDir::new().unwrap();
        let cache = Cache::open(Some(directory.path())).unwrap();
        let entry = Entry { ir: "x".repeat(1000), ..Entry::default() };
        let keys = [0, 1, 2].map(|index| compute_hash(&index));
        for key in &keys {
            cache.store_entry(key, &entry).unwrap();
            let file = File::open(cache.ir_directory.join(key)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        cache.load_entry(&keys[1]).unwrap();
        cache.evict_entries(1500);
        assert_eq!(keys.map(|key| cache.load_entry(&key).is_some()), [false, true, false]);
    }

    #[test]
    fn repairs_modified_headers() {
        let directory = TempDir::new().unwrap();
        let (name, text) = iter_headers().next().unwrap();
        let path = Cache::open(Some(directory.path())).unwrap().header_directory.join(name);
        fs::write(&path, "modified").unwrap();
        Cache::open(Some(directory.path())).unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }
}
