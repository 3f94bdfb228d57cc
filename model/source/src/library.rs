//! The files under the `--link` paths.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{CompileError, WithPath};
use crate::files::{UNSUPPORTED_EXTENSIONS, get_parent, has_extension};

#[derive(Clone)]
pub struct LinkedSource {
    pub path: PathBuf,
    pub canonical_path: PathBuf,
    /// The only `.pch` file of its `--link` path.
    pub prefix_header: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub struct Library {
    pub sources: Vec<LinkedSource>,
    /// The files in languages that are not supported.
    pub other_sources: Vec<PathBuf>,
    pub headers: Vec<PathBuf>,
    pub include_directories: Vec<PathBuf>,
    pub prefix_headers: Vec<PathBuf>,
}

impl Library {
    pub fn load(link_paths: &[PathBuf]) -> Result<Self, CompileError> {
        let mut library = Self::default();
        let mut visited = HashSet::new();
        for link_path in link_paths {
            let is_directory = fs::metadata(link_path).with_path(link_path)?.is_dir();
            let root = if is_directory { link_path } else { get_parent(link_path) };
            let files = list_files(root, if is_directory { usize::MAX } else { 1 })?;
            let select_files = |extensions: &[&str]| -> Vec<PathBuf> {
                let is_selected = |path| extensions.iter().any(|e| has_extension(path, e));
                files.iter().filter(|path| is_selected(path)).cloned().collect()
            };
            let mut prefix_headers = select_files(&["pch"]);
            let prefix_header = prefix_headers.pop().filter(|_| prefix_headers.is_empty());
            let sources =
                if is_directory { select_files(&["m", "c"]) } else { vec![link_path.clone()] };
            for path in sources {
                let canonical_path = path.canonicalize().with_path(&path)?;
                if visited.insert(canonical_path.clone()) {
                    let prefix_header = prefix_header.clone();
                    library.sources.push(LinkedSource { path, canonical_path, prefix_header });
                }
            }
            if is_directory {
                library.other_sources.extend(select_files(&UNSUPPORTED_EXTENSIONS));
            }
            let headers = select_files(&["h"]);
            let directories: BTreeSet<_> =
                headers.iter().map(|header| get_parent(header)).chain([root]).collect();
            library.include_directories.extend(directories.into_iter().map(Path::to_owned));
            library.headers.extend(headers);
            let is_new = |header: &PathBuf| !library.prefix_headers.contains(header);
            library.prefix_headers.extend(prefix_header.filter(is_new));
        }
        Ok(library)
    }

    /// Adds the headers of `other`, whose directories are searched first.
    pub fn add_headers(&mut self, other: &Self) {
        let prepend = |paths: &mut Vec<PathBuf>, new_paths: &[PathBuf]| {
            let mut visited = HashSet::new();
            *paths = [new_paths, paths].concat();
            paths.retain(|path| visited.insert(path.clone()));
        };
        prepend(&mut self.include_directories, &other.include_directories);
        prepend(&mut self.headers, &other.headers);
        // A test's prefix header may rely on the library's.
        let library_prefix_headers =
            std::mem::replace(&mut self.prefix_headers, other.prefix_headers.clone());
        prepend(&mut self.prefix_headers, &library_prefix_headers);
    }

    /// Finds the header that `Module/Header.h` means. Among headers with that file name, it prefers
    /// a path that ends with `name`, and then one in a directory called `Module`.
    pub fn find_header(&self, name: &Path) -> Option<&Path> {
        let module = name.iter().next()?;
        let headers = self.headers.iter().filter(|path| path.file_name() == name.file_name());
        let get_rank = |path: &&PathBuf| (!path.ends_with(name), !path.iter().any(|c| c == module));
        headers.min_by_key(get_rank).map(PathBuf::as_path)
    }

    /// Lists the headers in directories called `module`, or every header if there are none.
    pub fn list_module_headers(&self, module: &str) -> Vec<&PathBuf> {
        let is_in_module = |path: &PathBuf| path.iter().any(|component| component == module);
        let has_directory = self.headers.iter().any(is_in_module);
        self.headers.iter().filter(|path| !has_directory || is_in_module(path)).collect()
    }
}

/// Lists files in sorted order, without hidden entries, dangling links and link cycles.
fn list_files(root: &Path, max_depth: usize) -> Result<Vec<PathBuf>, CompileError> {
    let walker = WalkDir::new(root).follow_links(true).max_depth(max_depth).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walker.into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    }) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => files.push(entry.into_path()),
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                if let Some(source) = error.into_io_error()
                    && source.kind() != ErrorKind::NotFound
                {
                    return Err(CompileError::Io { path, source });
                }
            }
        }
    }
    Ok(files)
}
