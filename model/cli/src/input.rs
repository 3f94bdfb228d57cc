//! Finds and reads scenarios, source files and saved failures.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use archeck_checker::report::Source;
use archeck_checker::source::{
    LoadError, Loader, SourceProgram, Test, create_source, is_program_path, is_saved_failure,
    is_unsupported_language,
};
use archeck_checker::{Executable, Scenario};
use archeck_scenario::limits::SOURCE_BYTES;
use archeck_scenario::{Program, parse};
use walkdir::WalkDir;

use crate::arguments::Subject;
use crate::compilation::Compilation;
use crate::console::{CliError, Result};

/// libFuzzer's default maximum input length.
const MAX_ARTIFACT_BYTES: usize = 1 << 20;

/// A file or a test to check.
pub struct Entry {
    pub path: PathBuf,
    /// Whether it was given on the command line, and not found in a directory.
    pub is_explicit: bool,
    pub kind: EntryKind,
}

pub enum EntryKind {
    File,
    Test(Test),
    /// Why the path cannot be checked.
    Error(CliError),
}

impl Entry {
    pub fn get_test_name(&self) -> Option<&str> {
        if let EntryKind::Test(test) = &self.kind { Some(&test.name) } else { None }
    }

    pub fn is_error(&self) -> bool {
        matches!(self.kind, EntryKind::Error(_))
    }

    pub fn format_name(&self) -> String {
        format_name(&self.path, self.get_test_name())
    }
}

/// A result's name, as in `race.m` or `CacheTests.m: -[CacheTests testEviction]`.
pub fn format_name(path: &Path, test_name: Option<&str>) -> String {
    format!("{}{}", path.display(), test_name.map(|it| format!(": {it}")).unwrap_or_default())
}

/// A scenario in each of its forms.
pub struct LoadedScenario {
    pub source: Source,
    pub program: LoadedProgram,
    pub scenario: Executable,
}

pub enum LoadedProgram {
    Arc(Box<Program>),
    Compiled(SourceProgram),
}

/// Opens files with the options of the command line.
pub struct Reader<'a> {
    subject: &'a Subject,
    pub loader: Loader,
}

/// The contents of a saved failure's file.
pub enum Contents {
    Scenario(Box<LoadedScenario>),
    Artifact(Vec<u8>),
}

/// The files in the order given, with each directory's files sorted by path. No duplicates.
pub fn collect_entries(paths: &[PathBuf], loader: &Loader) -> Vec<Entry> {
    let mut seen = BTreeSet::new();
    let entries = paths.iter().flat_map(|path| match path.is_dir() {
        true => search_directory(path, loader),
        false => {
            let error = path.metadata().err().filter(|_| path != Path::new("-"));
            let kind = error.map_or(EntryKind::File, |it| EntryKind::Error(CliError::at(path, it)));
            vec![Entry { path: path.clone(), is_explicit: true, kind }]
        }
    });
    entries.filter(|entry| seen.insert(entry.path.clone())).collect()
}

fn search_directory(directory: &Path, loader: &Loader) -> Vec<Entry> {
    let reject = |path: &Path, reason: String| Entry {
        path: path.into(),
        is_explicit: false,
        kind: EntryKind::Error(CliError::at(path, reason)),
    };
    let is_input = |path: &Path| is_arc(path) || is_program_path(path) && !loader.is_linked(path);
    let walk = WalkDir::new(directory).sort_by_file_name().into_iter();
    let entries = walk.filter_map(|entry| match entry {
        Ok(entry) if entry.path().is_dir() || !is_input(entry.path()) => None,
        // Reading a FIFO that the user did not name could block for ever.
        Ok(entry) if entry.path().exists() && !entry.path().is_file() => {
            Some(reject(entry.path(), "not a regular file".to_owned()))
        }
        Ok(entry) => {
            Some(Entry { path: entry.into_path(), is_explicit: false, kind: EntryKind::File })
        }
        Err(error) => {
            let reason = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
            Some(reject(error.path().unwrap_or(directory), reason))
        }
    });
    let entries: Vec<_> = entries.collect();
    let reason = "no .arc files here, and no .m, .c, .ll or .failure files outside --link";
    if entries.is_empty() { vec![reject(directory, reason.into())] } else { entries }
}

fn is_arc(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "arc")
}

/// Reads a file, or standard input for `-`, up to the size limit of a scenario.
fn read_input(path: &Path) -> Result<Vec<u8>> {
    if is_unsupported_language(path) {
        let message = "C++, Objective-C++ and Swift are not supported; pass a .m, .c or .ll file";
        return Err(CliError::at(path, message));
    }
    let (mut bytes, limit) = (Vec::new(), SOURCE_BYTES as u64 + 1);
    let result = match path == Path::new("-") {
        true => io::stdin().take(limit).read_to_end(&mut bytes),
        false => File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)),
    };
    if result.map_err(|error| CliError::at(path, error))? > SOURCE_BYTES {
        let message = format!("larger than the limit of {} MiB", SOURCE_BYTES >> 20);
        return Err(CliError::at(path, message));
    }
    // An empty pipe means that the command before it failed, which must not pass as clean.
    if bytes.is_empty() && path == Path::new("-") {
        return Err(CliError::at(path, "standard input is empty"));
    }
    Ok(bytes)
}

impl<'a> Reader<'a> {
    pub fn new(subject: &'a Subject, compilation: &Compilation) -> Result<Self> {
        Ok(Self { subject, loader: Loader::new(compilation.create_options(subject.sentinel))? })
    }

    /// Opens a scenario, a source file or a saved failure.
    pub fn open_scenario(&self, path: &Path) -> Result<LoadedScenario> {
        match is_program_path(path) {
            true => self.compile(path, |loader| loader.load_file(path)),
            false => self.decode(path, read_input(path)?),
        }
    }

    /// A file is an artifact if libFuzzer named it, or if it is neither named `.arc` nor text.
    pub fn open_contents(&self, path: &Path) -> Result<Contents> {
        if is_program_path(path) {
            return Ok(Contents::Scenario(Box::new(self.open_scenario(path)?)));
        }
        let bytes = read_input(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let hash = name.rsplit('-').next().unwrap_or_default();
        let is_hashed = hash.len() == 40 && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
        let is_text = str::from_utf8(&bytes).is_ok_and(|text| {
            !text.contains(|it: char| it.is_control() && !it.is_whitespace()) || parse(text).is_ok()
        });
        if is_arc(path) || (is_text && !is_hashed) {
            Ok(Contents::Scenario(Box::new(self.decode(path, bytes)?)))
        } else if bytes.len() > MAX_ARTIFACT_BYTES {
            Err(CliError::at(path, "neither text nor small enough to be a libFuzzer artifact"))
        } else {
            Ok(Contents::Artifact(bytes))
        }
    }

    fn decode(&self, path: &Path, bytes: Vec<u8>) -> Result<LoadedScenario> {
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            CliError::at(path, format!("line {line} is not UTF-8 text"))
        })?;
        if is_saved_failure(&text) {
            return self.compile(path, |loader| loader.load_failure(path, &text));
        }
        LoadedScenario::new(Source::new(path.to_string_lossy(), text), self.subject)
    }

    pub fn compile(
        &self,
        path: &Path,
        load: impl FnOnce(&Loader) -> Result<SourceProgram, LoadError>,
    ) -> Result<LoadedScenario> {
        self.subject.reject_scenario_options(path)?;
        let program = load(&self.loader)?;
        let (source, scenario) = (create_source(path, &program), program.as_ref().clone());
        Ok(LoadedScenario { source, program: LoadedProgram::Compiled(program), scenario })
    }
}

impl LoadedProgram {
    pub fn as_arc(&self) -> Option<&Program> {
        if let Self::Arc(program) = self { Some(program) } else { None }
    }

    pub fn get_test_name(&self) -> Option<&str> {
        if let Self::Compiled(program) = self { program.get_test_name() } else { None }
    }

    /// What has changed since a compiled program's failure was saved.
    pub fn get_changes(&self) -> &[String] {
        if let Self::Compiled(program) = self { &program.changes } else { &[] }
    }
}

impl LoadedScenario {
    pub fn new(source: Source, subject: &Subject) -> Result<Self> {
        let prepared = parse(source.text()).and_then(|mut program| {
            subject.apply(&mut program.directives);
            Ok((Scenario::new(&program)?.as_ref().clone(), LoadedProgram::Arc(Box::new(program))))
        });
        match prepared {
            Ok((scenario, program)) => Ok(Self { source, program, scenario }),
            Err(error) => Err(CliError::InSource(Box::new((source, error)))),
        }
    }
}
