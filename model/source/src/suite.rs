//! Turns XCTest files into one program for each test.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use archeck_frameworks::xctest::list_tests;
use archeck_ir::Module;
use archeck_llvm::OmittedFile;
use archeck_objc::ProgramInfo;

use crate::compiler::{Compiler, Job, Unit};
use crate::directives::parse_expectation;
use crate::error::{CompileError, LoadError};
use crate::files::{is_same_file, read_text};
use crate::library::Library;
use crate::options::SourceOptions;
use crate::parallel::map_in_parallel;
use crate::program::{SourceProgram, defines_main, parse_unit};
use crate::recovery::{Outline, format_headers};
use crate::saved_failure::Inputs;
use crate::symbol_table::{SymbolTable, find_test_units, select_units};

/// The tests in some files.
#[derive(Debug, Default)]
pub struct Suite {
    /// In the order of their files, their classes and their names.
    pub tests: Vec<Test>,
    /// The files that have tests or are linked into them. Any other is a program of its own.
    pub members: BTreeSet<PathBuf>,
    /// Those that could not be loaded.
    pub errors: Vec<(PathBuf, LoadError)>,
    /// One sentence for each file that was left out, or compiled with a stand-in for a header.
    pub notes: BTreeSet<String>,
}

/// One test method of one class.
#[derive(Clone, Debug)]
pub struct Test {
    /// The file that defines the class.
    pub path: PathBuf,
    /// As in `-[CacheTests testEviction]`.
    pub name: String,
    /// The program that runs it, or why its file could not be compiled.
    pub program: Result<SourceProgram, String>,
}

/// Changes the directives of a test file's program.
pub type Configure<'a> = &'a (dyn Fn(&mut ProgramInfo, &Inputs) + Sync);

struct Parsed {
    unit: Unit,
    module: Module,
    symbols: SymbolTable,
}

/// Some files, after compilation.
#[derive(Default)]
struct Batch {
    parsed: Vec<Parsed>,
    omitted: Vec<(PathBuf, Outline)>,
    errors: Vec<(PathBuf, LoadError)>,
    notes: Vec<String>,
}

/// What to load.
pub struct SuiteLoader<'a> {
    /// It compiles the linked files.
    pub compiler: &'a Compiler,
    pub options: &'a SourceOptions,
    /// Directories and files.
    pub paths: &'a [PathBuf],
    /// The only file to list the tests of, if any.
    pub selected_file: Option<&'a Path>,
    pub configure: Configure<'a>,
}

impl SuiteLoader<'_> {
    /// Gives an empty suite if there are no tests.
    pub fn load_suite(&self) -> Result<Suite, LoadError> {
        let directory = Library::load(self.paths)?;
        let is_own =
            |it: &&Path| self.paths.iter().any(|path| path == it) || !self.compiler.is_linked(it);
        let paths = Vec::from_iter(directory.sources.iter().map(|it| &*it.path).filter(is_own));
        if !paths.iter().any(|path| read_text(path).is_ok_and(|text| may_have_tests(&text))) {
            return Ok(Suite::default());
        }
        let (compiler, mut suite) =
            (self.compiler.extend_search_path(&directory), Suite::default());
        let mut jobs = Vec::new();
        for &path in &paths {
            match compiler.create_main_job(path) {
                Ok(job) => jobs.push(job),
                Err(error) => suite.errors.push((path.into(), error.into())),
            }
        }
        let mut own = compile_batch(&compiler, &jobs)?;
        own.omit_other_languages(&directory);
        let compile_linked =
            |flags| compile_batch(self.compiler, &self.compiler.list_linked_jobs(flags)?);
        // A test case's superclass may be in a linked file.
        let mut default_linked = Some(compile_linked(&[])?);
        let files = own.parsed.iter().chain(default_linked.iter().flat_map(|it| &it.parsed));
        let has_tests = find_test_units(&Vec::from_iter(files.map(|it| &it.symbols)));
        let is_selected = |path: &Path| self.selected_file.is_none_or(|it| is_same_file(it, path));

        // Test files that pass the same flags on share their linked units.
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (file, _) in own.parsed.iter().zip(&has_tests).filter(|it| *it.1) {
            let job = jobs.iter().find(|job| job.path == file.unit.path);
            let flags = job.map_or(&[][..], |job| &job.inherited_flags);
            groups.entry(flags).or_default().extend(is_selected(&file.unit.path).then_some(file));
        }
        for (flags, files) in groups.into_iter().filter(|it| !it.1.is_empty()) {
            let compiled = default_linked.take_if(|_| flags.is_empty());
            let mut linked = compiled.map_or_else(|| compile_linked(flags), Ok)?;
            if !linked.errors.is_empty() {
                return Err(linked.errors.swap_remove(0).1);
            }
            linked.omit_other_languages(&self.compiler.library);
            let link = |file: &&Parsed| self.link_file(file, &linked, &own, &has_tests);
            let results = map_in_parallel(&files, self.options.compile.jobs, link, |_| false);
            for (file, result) in files.iter().zip(results) {
                match result {
                    Ok(tests) => suite.tests.extend(tests),
                    Err(error) => suite.errors.push((file.unit.path.clone(), error)),
                }
            }
            suite.notes.extend(linked.notes);
        }
        let is_refused = |path: &PathBuf| own.errors.iter().any(|it| it.0 == *path);
        for (path, outline) in
            own.omitted.iter().filter(|it| is_selected(&it.0) && !is_refused(&it.0))
        {
            let program = Err(outline.file.description.clone());
            let create = |name: &String| Test {
                path: path.clone(),
                name: name.clone(),
                program: program.clone(),
            };
            suite.tests.extend(outline.tests.iter().map(create));
            // Macros, a superclass or another language may define tests that the scan cannot see.
            suite.tests.extend(outline.tests.is_empty().then(|| create(&"any tests".to_owned())));
        }
        if suite.tests.is_empty() && suite.errors.is_empty() {
            return Ok(Suite::default());
        }
        suite.tests.sort_by(|first, second| first.path.cmp(&second.path));
        suite.members.extend(own.parsed.into_iter().map(|it| it.unit.path));
        suite.members.extend(own.omitted.into_iter().map(|it| it.0));
        suite.errors.extend(own.errors);
        suite.members.extend(suite.errors.iter().map(|it| it.0.clone()));
        suite.notes.extend(own.notes);
        Ok(suite)
    }

    fn link_file(
        &self,
        file: &Parsed,
        linked: &Batch,
        own: &Batch,
        has_tests: &[bool],
    ) -> Result<Vec<Test>, LoadError> {
        let (path, text) = (&file.unit.path, read_text(&file.unit.path)?);
        let expect = parse_expectation(path, &text)
            .map_err(|error| CompileError::from_directive(path, &text, error))?;
        let others = linked.parsed.iter().filter(|it| !is_same_file(&it.unit.path, path));
        let mut parts = Vec::from_iter(std::iter::once(file).chain(others));
        let (helpers, candidates): (Vec<_>, Vec<_>) = (own.parsed.iter().zip(has_tests))
            .filter(|(it, _)| it.unit.path != *path)
            .map(|(it, &has_tests)| (it, (&it.symbols, has_tests)))
            .unzip();
        let required = Vec::from_iter(parts.iter().map(|it| &it.symbols));
        parts.extend(select_units(&required, &candidates).into_iter().map(|index| helpers[index]));

        let (units, modules): (Vec<_>, Vec<_>) =
            parts.iter().map(|it| (&it.unit, &it.module)).unzip();
        let inputs =
            Inputs { suite: self.paths.to_vec(), ..Inputs::new(&units, self.options.clone()) };
        let omitted = linked.omitted.iter().chain(&own.omitted).map(|it| it.1.file.clone());
        let omitted: Vec<OmittedFile> = omitted.collect();
        let program =
            SourceProgram::link_modules(&units, &modules, omitted, inputs, |info, inputs| {
                info.expect = expect;
                (self.configure)(info, inputs);
            })?;
        let methods = list_tests(program.get_code()).into_iter();
        let tests = methods.filter(|it| file.symbols.defines_class(&it.class)).map(|method| Test {
            path: path.clone(),
            program: Ok(program.select_test(&method)),
            name: method.name,
        });
        Ok(tests.collect())
    }
}

/// A test that costs no compilation, and that only a file with no tests fails.
fn may_have_tests(text: &str) -> bool {
    text.contains("XCT") || text.split(')').any(|it| it.trim_start().starts_with("test"))
}

/// Compiles and parses each file. Those with `main` and no test case are other programs, and are dropped.
fn compile_batch(compiler: &Compiler, jobs: &[Job]) -> Result<Batch, LoadError> {
    let results = compiler.compile_with_recovery(jobs, |unit, stand_ins| {
        let module = parse_unit(&unit)?;
        Ok((Parsed { symbols: SymbolTable::new(&module), unit, module }, stand_ins))
    })?;
    let mut batch = Batch::default();
    for (job @ Job { path, .. }, result) in jobs.iter().zip(results) {
        match result {
            Ok((parsed, _))
                if defines_main(&parsed.module) && !parsed.symbols.extends_test_case() => {}
            Err(_) if scan_file(path, "").file.symbols.contains("main") && !job.is_linked => {}
            Ok((parsed, stand_ins)) => {
                let (file, headers) = (path.display(), format_headers(&stand_ins));
                let note = || format!("{file} was compiled with an empty stand-in for {headers}");
                batch.notes.extend((!stand_ins.is_empty()).then(note));
                batch.parsed.push(parsed);
            }
            Err(LoadError::Compile(CompileError::Omitted { reason, .. })) => {
                batch.omit_file(path, &reason);
            }
            Err(error) => {
                batch.omit_file(path, "has an error");
                batch.errors.push((path.to_path_buf(), error));
            }
        }
    }
    Ok(batch)
}

fn scan_file(path: &Path, reason: &str) -> Outline {
    Outline::scan(&read_text(path).unwrap_or_default(), format!("{} {reason}", path.display()))
}

impl Batch {
    fn omit_file(&mut self, path: &Path, reason: &str) {
        self.notes.push(format!("{} was left out, because it {reason}", path.display()));
        self.omitted.push((path.into(), scan_file(path, reason)));
    }

    fn omit_other_languages(&mut self, library: &Library) {
        library.other_sources.iter().for_each(|path| self.omit_file(path, "is in C++ or Swift"));
    }
}
