//! Finds the source files that debug information names.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use crate::compiler::{EMBEDDED_HEADER_PREFIX, Unit};
use crate::files::{has_extension, read_text};

pub struct SourceFinder<'a> {
    /// The files that Clang read, as the user named them, by canonical path.
    dependencies: HashMap<PathBuf, &'a Path>,
    /// The directories of the `.ll` files.
    ir_directories: Vec<&'a Path>,
}

impl<'a> SourceFinder<'a> {
    pub fn new(units: &[&'a Unit]) -> Self {
        // In reverse, so that a file's first name wins.
        let paths = units.iter().flat_map(|unit| &unit.dependencies).rev();
        let ir_files = units.iter().filter(|unit| has_extension(&unit.path, "ll"));
        Self {
            dependencies: paths.filter_map(|it| Some((it.canonicalize().ok()?, &**it))).collect(),
            ir_directories: ir_files.filter_map(|unit| unit.path.parent()).collect(),
        }
    }

    /// The name to show for a `DIFile`, with its text if that is found. An embedded header has none.
    pub fn read_source(&self, directory: &str, name: &str) -> Option<(String, Option<String>)> {
        if name.starts_with(EMBEDDED_HEADER_PREFIX) {
            return None;
        }
        let path = self.find_path(Path::new(directory), Path::new(name));
        let components = path.as_deref().unwrap_or(name.as_ref()).components();
        let shown: PathBuf = components.filter(|it| *it != Component::CurDir).collect();
        Some((shown.display().to_string(), path.and_then(|path| read_text(&path).ok())))
    }

    fn find_path(&self, directory: &Path, name: &Path) -> Option<PathBuf> {
        let recorded = directory.join(name);
        if let Some(path) = recorded.canonicalize().ok().and_then(|it| self.dependencies.get(&it)) {
            return Some(path.into());
        }
        // A report quotes the file, so a `#line` directive or IR may name only source code.
        if !["m", "c", "h"].iter().any(|extension| has_extension(name, extension)) {
            return None;
        }
        // IR may have been compiled in another checkout, whose files may differ.
        let names = [Some(name).filter(|it| it.is_relative()), name.file_name().map(Path::new)];
        let siblings = self.ir_directories.iter();
        let siblings = siblings.flat_map(|it| names.iter().flatten().map(|name| it.join(name)));
        siblings.chain([recorded]).find(|path| path.is_file())
    }
}
