//! Follows a unit's includes before Clang runs.
//!
//! The scan visits every file that a header name could mean, so its result changes when a new
//! header shadows an old one or answers a `__has_include`. That makes it a cache key. It also
//! generates the files that stand in for Xcode's header maps and modules.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{self, Component, Path, PathBuf};

use archeck_frameworks::headers::iter_headers;
use serde_json::json;

use crate::error::{CompileError, WithPath};
use crate::files::{compute_hash, format_argument, get_parent, read_file, write_file};
use crate::library::Library;
use crate::references::{Reference, find_references};

/// The subdirectory for generated headers, which is searched last.
pub const GENERATED_DIRECTORY: &str = "include";
/// System modules with no umbrella header, and their directories among the embedded headers.
const SYSTEM_MODULES: &[(&str, &[&str])] = &[
    ("Darwin", &["", "libkern", "mach", "malloc", "os", "sys"]),
    ("Dispatch", &["dispatch"]),
    ("ObjectiveC", &["objc"]),
    ("os", &["os"]),
];
/// Apple's modules, which must not be taken for a linked library with no umbrella header.
const APPLE_MODULES: &str = "Accelerate AppKit AudioToolbox AVFoundation AVKit CFNetwork CloudKit \
    Cocoa CommonCrypto Contacts CoreBluetooth CoreData CoreFoundation CoreGraphics CoreImage \
    CoreLocation CoreMedia CoreMotion CoreServices CoreTelephony CoreText CoreVideo ImageIO IOKit \
    JavaScriptCore MapKit Metal MobileCoreServices Network Photos QuartzCore SafariServices \
    Security StoreKit SystemConfiguration UIKit UniformTypeIdentifiers UserNotifications WatchKit \
    WebKit XCTest";

/// The files that a unit may read.
#[derive(Default, Hash, PartialEq, Eq)]
pub struct Inputs {
    /// The content hash of each file.
    pub file_hashes: BTreeMap<PathBuf, String>,
    /// Whether the output may depend on something that is not recorded here.
    pub is_incomplete: bool,
    /// The text of each forwarding header, by the name that includes it.
    generated_headers: BTreeMap<String, String>,
    /// The text of each file that has an `@import`, with `#import` instead.
    rewritten_files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Inputs {
    /// Writes the generated files to `directory`, and returns the arguments that use them.
    pub fn write_generated_files(&self, directory: &Path) -> Result<Vec<String>, CompileError> {
        let include_directory = directory.join(GENERATED_DIRECTORY);
        for (name, text) in &self.generated_headers {
            write_file(&include_directory.join(name), text.as_bytes())?;
        }
        let mut arguments = vec!["-idirafter".into(), format_argument(&include_directory)];
        let mut roots = Vec::new();
        for (index, (path, text)) in self.rewritten_files.iter().enumerate() {
            let copy = directory.join(index.to_string());
            write_file(&copy, text)?;
            let name = format_argument(&path::absolute(path).with_path(path)?);
            let contents = format_argument(&copy);
            roots.push(json!({"type": "file", "name": name, "external-contents": contents}));
        }
        if !roots.is_empty() {
            let path = directory.join("overlay.json");
            let overlay = json!({"version": 0, "use-external-names": false, "roots": roots});
            write_file(&path, overlay.to_string().as_bytes())?;
            arguments.extend(["-ivfsoverlay".into(), format_argument(&path)]);
        }
        Ok(arguments)
    }
}

/// Where a unit's headers come from.
pub struct SearchPath<'a> {
    /// The user's include directories.
    pub directories: Vec<&'a Path>,
    pub embedded_directory: &'a Path,
    pub library: &'a Library,
}

impl SearchPath<'_> {
    /// Scans `roots` and all that they include.
    pub fn scan_inputs(&self, roots: &[&Path]) -> Inputs {
        let pending = roots.iter().map(|&root| root.to_owned()).collect();
        let mut scan =
            Scan { search_path: self, inputs: Inputs::default(), pending, names: HashSet::new() };
        // `a/../a/x.h` can have infinitely many spellings, so visits are by canonical directory.
        let mut visited = HashSet::new();
        while let Some(path) = scan.pending.pop() {
            if scan.inputs.file_hashes.contains_key(&path) {
                continue;
            }
            let Ok(text) = read_file(&path) else {
                scan.inputs.is_incomplete = true;
                continue;
            };
            scan.inputs.file_hashes.insert(path.clone(), compute_hash(&text));
            let identity =
                (get_parent(&path).canonicalize().ok(), path.file_name().map(OsStr::to_owned));
            let is_first_visit = visited.insert(identity);
            scan.visit_file(path, &text, is_first_visit);
        }
        scan.inputs
    }

    /// Yields each file that `name` matches.
    pub fn iter_matches(&self, name: &Path) -> impl Iterator<Item = PathBuf> {
        let directories = self.directories.iter().chain([&self.embedded_directory]);
        directories.map(move |directory| directory.join(name)).filter(|path| is_header(path))
    }
}

struct Scan<'a> {
    search_path: &'a SearchPath<'a>,
    inputs: Inputs,
    pending: Vec<PathBuf>,
    /// The header names that were looked up on the search path.
    names: HashSet<String>,
}

impl Scan<'_> {
    fn visit_file(&mut self, path: PathBuf, text: &[u8], is_first_visit: bool) {
        let mut imports = Vec::new();
        for reference in find_references(text) {
            match reference {
                Reference::Header(name) if is_first_visit => {
                    let sibling = get_parent(&path).join(&name);
                    self.pending.extend(is_header(&sibling).then_some(sibling));
                    if self.names.insert(name.clone()) {
                        self.resolve_header(&name);
                    }
                }
                Reference::Header(_) => {}
                Reference::Module { name, range } => {
                    imports.push((range, self.resolve_module(&name)));
                }
                Reference::Unknown => self.inputs.is_incomplete = true,
            }
        }
        if !imports.is_empty() {
            self.inputs.rewritten_files.insert(path, rewrite_imports(text, &imports));
        }
    }

    /// Queues the files that `name` may mean, and returns whether there are any.
    fn resolve_header(&mut self, name: &str) -> bool {
        let path = Path::new(name);
        let pending_count = self.pending.len();
        self.pending.extend(self.search_path.iter_matches(path));
        // A name with `..` would put the forwarding header outside its directory.
        let is_contained = path.components().all(|part| matches!(part, Component::Normal(_)));
        if self.pending.len() == pending_count
            && is_contained
            && let Some((module, _)) = name.split_once('/')
            && !self.search_path.embedded_directory.join(module).exists()
            && let Some(header) = self.search_path.library.find_header(path)
        {
            self.generate_header(name, "include", [header]);
        }
        self.pending.len() > pending_count
    }

    /// Returns the name of the header that stands for `module`.
    fn resolve_module(&mut self, module: &str) -> String {
        let SearchPath { embedded_directory, library, .. } = self.search_path;
        let name = format!("{module}.module.h");
        if let Some((_, directories)) = SYSTEM_MODULES.iter().find(|entry| entry.0 == module) {
            let headers = iter_headers()
                .map(|(name, _)| name)
                .filter(|name| directories.contains(&name.rsplit_once('/').unwrap_or_default().0));
            self.generate_header(&name, "import", headers.map(|h| embedded_directory.join(h)));
            return name;
        }
        let umbrella_header = format!("{module}/{module}.h");
        let is_apple_module = APPLE_MODULES.split(' ').any(|name| name == module);
        if self.resolve_header(&umbrella_header) || is_apple_module || library.headers.is_empty() {
            return umbrella_header;
        }
        self.generate_header(&name, "import", library.list_module_headers(module));
        name
    }

    fn generate_header(
        &mut self,
        name: &str,
        directive: &str,
        headers: impl IntoIterator<Item = impl AsRef<Path>>,
    ) {
        let mut text = String::new();
        for header in headers.into_iter().filter_map(|header| path::absolute(header).ok()) {
            text += &format!("#{directive} \"{}\"\n", header.display());
            self.pending.push(header);
        }
        self.inputs.generated_headers.insert(name.to_owned(), text);
    }
}

fn is_header(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_dir())
}

/// Replaces each range of `text` with an `#import` of its header, keeping the line numbers.
fn rewrite_imports(text: &[u8], imports: &[(Range<usize>, String)]) -> Vec<u8> {
    let is_newline = |byte: &u8| *byte == b'\n';
    let mut output = Vec::new();
    let (mut offset, mut line) = (0, 1);
    for (range, header) in imports {
        line += text[offset..range.end].iter().filter(|byte| is_newline(byte)).count();
        let before = text[..range.start].rsplit(is_newline).next().unwrap_or_default();
        let after = text[range.end..].split(is_newline).next().unwrap_or_default().trim_ascii();
        let is_whole_line = before.trim_ascii().is_empty()
            && (after.is_empty() || after.starts_with(b"//"))
            && !text[range.clone()].contains(&b'\n');
        output.extend(&text[offset..range.start]);
        output.extend(if is_whole_line {
            format!("#import <{header}>").into_bytes()
        } else {
            format!("\n#line {line}\n#import <{header}>\n#line {line}\n").into_bytes()
        });
        offset = range.end;
    }
    output.extend(&text[offset..]);
    output
}
