//! Turns a path into a program.

use std::path::{Path, PathBuf};

use archeck_base::{Error, Heap};
use archeck_objc::ProgramInfo;

use crate::compiler::Compiler;
use crate::directives::{get_span, parse_expectation};
use crate::error::{CompileError, LoadError};
use crate::files::{format_argument, has_extension, read_text};
use crate::options::SourceOptions;
use crate::program::SourceProgram;
use crate::saved_failure::{EXTENSION, Inputs, SavedFailure, parse_allowed_flags};
use crate::suite::{Suite, SuiteLoader};

/// Loads programs that share their options. Threads may share it.
pub struct Loader {
    compiler: Compiler,
    options: SourceOptions,
}

/// Whether `path` has the extension of a file that [`Loader::load_file`] reads.
pub fn is_program_path(path: &Path) -> bool {
    is_source_path(path) || has_extension(path, EXTENSION)
}

/// Whether `path` has the extension of Objective-C, C or LLVM IR.
pub fn is_source_path(path: &Path) -> bool {
    ["m", "c", "ll"].iter().any(|extension| has_extension(path, extension))
}

impl Loader {
    /// Lists the linked files and reads the compilation database. Clang is not needed yet.
    pub fn new(options: SourceOptions) -> Result<Self, LoadError> {
        Ok(Self { compiler: Compiler::new(options.compile.clone())?, options })
    }

    /// Whether `path` is compiled into every program.
    pub fn is_linked(&self, path: &Path) -> bool {
        self.compiler.is_linked(path)
    }

    /// Loads a `.m`, `.c`, `.ll` or `.failure` file.
    pub fn load_file(&self, path: &Path) -> Result<SourceProgram, LoadError> {
        let text = read_text(path)?;
        if has_extension(path, EXTENSION) {
            return self.load_failure(path, &text);
        }
        let expect = parse_expectation(path, &text)
            .map_err(|error| CompileError::from_directive(path, &text, error))?;
        let units = self.compiler.compile_program(path)?;
        SourceProgram::link(&units, self.options.clone(), |info, _| info.expect = expect)
    }

    /// Loads the XCTest tests in `paths`, which are directories and source files. The files with
    /// neither tests nor `main` are linked into each test. The suite is empty if there are no tests.
    pub fn load_suite(&self, paths: &[PathBuf]) -> Result<Suite, LoadError> {
        let Self { compiler, options } = self;
        SuiteLoader { compiler, options, paths, selected_file: None, configure: &|_, _| {} }
            .load_suite()
    }

    /// Loads the saved failure `text`, whose paths are relative to the directory of `path`.
    pub fn load_failure(&self, path: &Path, text: &str) -> Result<SourceProgram, LoadError> {
        let directory = path.parent().unwrap_or(path);
        let locate = |error| CompileError::from_directive(path, text, error);
        let SavedFailure { inputs: saved, kind, heap, schedule } =
            SavedFailure::parse(text, directory).map_err(locate)?;
        let options = self.merge_options(&saved.options, directory).ok_or_else(|| {
            let line = text.lines().find(|line| line.contains("arguments")).unwrap_or(text);
            let message =
                "a saved failure may set only defines, includes, warnings and language modes";
            let help = "if you trust these arguments, pass them after `--` on the command line";
            locate(Error::new(get_span(text, line), message).or_help(help))
        })?;
        let configure = |info: &mut ProgramInfo, inputs: &Inputs| {
            info.expect = kind.into();
            // A heap policy also restricts a new search, so it is set only where the schedule needs it.
            info.heap =
                Some(heap).filter(|&it| it == Heap::Reuse && saved.list_changes(inputs).is_empty());
            info.schedule = Some(schedule.clone()).filter(|it| it.variant.timing <= info.timing);
        };
        let (compiler, main_file) = (&Compiler::new(options.compile.clone())?, &saved.main_file);
        let mut program = match &saved.test {
            None => SourceProgram::link(&compiler.compile_program(main_file)?, options, configure)?,
            Some(name) => {
                let (options, paths, selected_file) = (&options, &saved.suite, Some(&**main_file));
                let loader =
                    SuiteLoader { compiler, options, paths, selected_file, configure: &configure };
                let Suite { tests, errors, .. } = loader.load_suite()?;
                let test = tests.into_iter().find(|it| it.name == *name);
                test.and_then(|it| it.program.ok()).ok_or_else(|| {
                    let error = errors.into_iter().next().map(|it| it.1);
                    error.unwrap_or_else(|| LoadError::MissingTest(main_file.clone(), name.clone()))
                })?
            }
        };
        program.changes = saved.list_changes(program.get_inputs());
        Ok(program)
    }

    /// Fills the unset options from `saved`. `None` if that needs an argument outside the allowlist.
    fn merge_options(&self, saved: &SourceOptions, directory: &Path) -> Option<SourceOptions> {
        let mut options = self.options.clone();
        let compile = &mut options.compile;
        if compile.arguments.is_empty() {
            let flags = parse_allowed_flags(&saved.compile.arguments, directory)?;
            compile.arguments = flags.iter().flat_map(|it| it.to_words(format_argument)).collect();
        }
        if compile.link.is_empty() {
            compile.link.clone_from(&saved.compile.link);
        }
        if compile.compile_commands.is_none() {
            compile.compile_commands.clone_from(&saved.compile.compile_commands);
        }
        options.timing = options.timing.or(saved.timing);
        options.sentinel = options.sentinel.or(saved.sentinel);
        Some(options)
    }
}
