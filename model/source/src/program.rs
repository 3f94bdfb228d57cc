//! A compiled program that is ready to run.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::{fs, io};

use archeck_base::{Expectation, FindingKind, Heap, Timing};
use archeck_frameworks::xctest::TestMethod;
use archeck_ir::{Linkage, Module, SymbolKind};
use archeck_llvm::{
    Entry, Linked, OmittedFile, Program, SourceFile, Sources, create_interpreter, link,
};
use archeck_objc::{
    Advice, Executable, Finding, Frontend, Interpreter, ProgramInfo, Schedule, write_failure_file,
};

use crate::advice::describe_advice;
use crate::compiler::Unit;
use crate::error::LoadError;
use crate::files::format_argument;
use crate::options::SourceOptions;
use crate::saved_failure::{EXTENSION, Inputs, SavedFailure, parse_allowed_flags};
use crate::source_files::SourceFinder;

/// A linked program, with the source files that its spans point into.
#[derive(Clone, Debug)]
pub struct SourceProgram {
    executable: Executable,
    frontend: Arc<SourceFrontend>,
    /// Its source files.
    pub files: Arc<[SourceFile]>,
    /// If it was loaded from a saved failure, one sentence for each change since then.
    pub changes: Vec<String>,
}

#[derive(Debug)]
struct SourceFrontend {
    program: Arc<Program>,
    entry: Entry,
    inputs: Inputs,
}

impl SourceProgram {
    /// Parses and links `units`, of which the first is the main file's, with the default options.
    pub fn load(units: &[Unit], expect: Expectation) -> Result<Self, LoadError> {
        Self::link(units, SourceOptions::default(), |info, _| info.expect = expect)
    }

    pub(crate) fn link(
        units: &[Unit],
        options: SourceOptions,
        configure: impl FnOnce(&mut ProgramInfo, &Inputs),
    ) -> Result<Self, LoadError> {
        let units = Vec::from_iter(units);
        let inputs = Inputs::new(&units, options);
        let modules = units.iter().map(|unit| parse_unit(unit)).collect::<Result<Vec<_>, _>>()?;
        let Some((main, others)) = modules.split_first().filter(|it| defines_main(it.0)) else {
            return Err(LoadError::NoMain(inputs.main_file));
        };
        // A linked file that defines `main` is another program.
        let others = others.iter().filter(|module| !defines_main(module));
        let modules = Vec::from_iter(std::iter::once(main).chain(others));
        Self::link_modules(&units, &modules, Vec::new(), inputs, configure)
    }

    pub(crate) fn link_modules(
        units: &[&Unit],
        modules: &[&Module],
        omitted_files: Vec<OmittedFile>,
        inputs: Inputs,
        configure: impl FnOnce(&mut ProgramInfo, &Inputs),
    ) -> Result<Self, LoadError> {
        let finder = SourceFinder::new(units);
        let sources = Sources::new(|directory, name| finder.read_source(directory, name));
        let Linked { mut program, mut info, files } =
            link(modules, archeck_frameworks::get_library(), sources)?;
        Arc::get_mut(&mut program).expect("the program is new").omitted_files = omitted_files;
        info.timing = inputs.options.timing.unwrap_or(Timing::EarlyTimers);
        info.sentinel = inputs.options.sentinel;
        info.varies_sentinel = info.sentinel.is_none();
        configure(&mut info, &inputs);
        let frontend = Arc::new(SourceFrontend { program, entry: Entry::Main, inputs });
        let executable = Executable { info: Arc::new(info), frontend: frontend.clone() };
        Ok(Self { executable, frontend, files: files.into(), changes: Vec::new() })
    }

    pub(crate) fn get_code(&self) -> &Program {
        &self.frontend.program
    }

    pub(crate) fn get_inputs(&self) -> &Inputs {
        &self.frontend.inputs
    }

    /// The program that runs `test` in place of `main`. It shares this one's code.
    pub(crate) fn select_test(&self, test: &TestMethod) -> Self {
        let inputs = Inputs { test: Some(test.name.clone()), ..self.get_inputs().clone() };
        let (program, entry) = (self.frontend.program.clone(), test.entry.clone());
        let frontend = Arc::new(SourceFrontend { program, entry, inputs });
        let executable = Executable { frontend: frontend.clone(), ..self.executable.clone() };
        Self { executable, frontend, ..self.clone() }
    }

    /// The name of the test that it runs, as in `-[CacheTests testEviction]`, unless it runs `main`.
    pub fn get_test_name(&self) -> Option<&str> {
        self.get_inputs().test.as_deref()
    }

    /// The text of a file in the current directory that replays `finding`.
    pub fn format_failure(&self, finding: &Finding) -> String {
        self.frontend.format_failure(finding.kind, &finding.schedule, finding.heap)
    }

    /// Saves `finding` in `directory`, which is created if missing, and returns the file's path.
    /// The name comes from the content, and no other file is replaced.
    pub fn save_failure(&self, directory: &Path, finding: &Finding) -> io::Result<PathBuf> {
        let failure = self.frontend.create_failure(finding.kind, &finding.schedule, finding.heap);
        write_failure(directory, &failure)
    }

    /// The command-line arguments that a replay needs, because a saved failure may not set them.
    pub fn list_replay_arguments(&self) -> Vec<String> {
        let options = &self.frontend.inputs.options.compile;
        let clang = options.clang.iter().flat_map(|it| ["--clang".into(), format_argument(it)]);
        let mut words = Vec::from_iter(clang);
        if parse_allowed_flags(&options.arguments, Path::new("")).is_none() {
            words.push("--".into());
            words.extend_from_slice(&options.arguments);
        }
        words
    }
}

pub fn parse_unit(unit: &Unit) -> Result<Module, LoadError> {
    archeck_ir::parse(&unit.ir).map_err(|error| LoadError::Parse { path: unit.path.clone(), error })
}

pub fn defines_main(module: &Module) -> bool {
    module.symbols.iter().any(|symbol| {
        let has_body = matches!(&symbol.kind, SymbolKind::Function(it) if it.body.is_some());
        symbol.name == "main" && symbol.linkage != Linkage::Internal && has_body
    })
}

fn write_failure(directory: &Path, failure: &SavedFailure) -> io::Result<PathBuf> {
    // Relative paths can only be computed from a directory that exists.
    fs::create_dir_all(directory)?;
    write_failure_file(directory, failure.kind.name(), EXTENSION, &failure.format(directory))
}

impl AsRef<Executable> for SourceProgram {
    fn as_ref(&self) -> &Executable {
        &self.executable
    }
}

impl SourceFrontend {
    fn create_failure(&self, kind: FindingKind, schedule: &Schedule, heap: Heap) -> SavedFailure {
        SavedFailure { inputs: self.inputs.clone(), kind, heap, schedule: schedule.clone() }
    }
}

impl Frontend for SourceFrontend {
    fn create_interpreter(&self) -> Rc<dyn Interpreter> {
        create_interpreter(self.program.clone(), self.entry.clone())
    }

    fn format_failure(&self, kind: FindingKind, schedule: &Schedule, heap: Heap) -> String {
        self.create_failure(kind, schedule, heap).format(Path::new("."))
    }

    fn save_failure(&self, directory: &Path, _: FindingKind, text: &str) -> io::Result<PathBuf> {
        let saved = SavedFailure::parse(text, Path::new("")).map_err(io::Error::other)?;
        write_failure(directory, &self.create_failure(saved.kind, &saved.schedule, saved.heap))
    }

    fn describe_advice(&self, advice: &Advice) -> Option<String> {
        Some(describe_advice(advice))
    }
}
