//! Compiles a main file and the linked files to IR.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::cache::{Cache, Entry, MAX_CACHE_SIZE, create_temporary_directory};
use crate::clang::{Clang, Limits, find_clang};
use crate::error::{CompileError, LoadError, WithPath};
use crate::files::{
    compute_hash, format_argument, has_extension, is_same_file, read_file, read_text,
};
use crate::flags::Flag;
use crate::includes::{GENERATED_DIRECTORY, Inputs, SearchPath};
use crate::library::Library;
use crate::parallel::map_in_parallel;
use crate::recovery::compile_with_recovery;
use crate::references::find_references;
use crate::{compile_commands, directives};

/// How the `filename` of an embedded header's `DIFile` starts.
pub const EMBEDDED_HEADER_PREFIX: &str = "<archeck>/";

const COMMON_ARGUMENTS: &str = "-target arm64-apple-ios13.0 -mlinker-version=609 -S -emit-llvm \
    -O0 -g -nostdlibinc -fblocks -fno-stack-protector -fno-discard-value-names \
    -Xclang -fsanitize-address-use-after-scope \
    -fintegrated-cc1 -fno-crash-diagnostics -fno-color-diagnostics";

/// How to compile a program.
#[derive(Clone, Debug, Default)]
pub struct CompileOptions {
    /// The compiler. The default is `$CLANG`, else `clang` or the newest `clang-NN` on the PATH.
    pub clang: Option<PathBuf>,
    /// Clang arguments for every file. They come last, and no allowlist applies.
    pub arguments: Vec<String>,
    /// Source files, or directories of them, that are part of every program.
    pub link: Vec<PathBuf>,
    /// A `compile_commands.json`, or its directory.
    pub compile_commands: Option<PathBuf>,
    /// The default is `$ARCHECK_CACHE`, else `archeck` in the platform's cache directory.
    pub cache_directory: Option<PathBuf>,
    /// The number of concurrent Clang processes for one program. 0 means one for each core.
    pub jobs: usize,
}

/// A translation unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// The source file, as the user named it.
    pub path: PathBuf,
    /// Its LLVM IR.
    pub ir: String,
    /// The user's files that it read, starting with `path`.
    pub dependencies: Vec<PathBuf>,
}

/// Compiles programs that share their options. Threads may share it.
#[derive(Clone)]
pub struct Compiler {
    options: CompileOptions,
    limits: Limits,
    pub(crate) library: Library,
    database_flags: HashMap<PathBuf, Vec<Flag>>,
    /// Initialized on first use, because a `.ll` file needs neither.
    toolchain: Arc<OnceLock<(Clang, Cache)>>,
    /// The last key and output of each linked file.
    linked_entries: Arc<Mutex<HashMap<PathBuf, (String, Entry)>>>,
    clang_run_count: Arc<AtomicUsize>,
}

/// A file to compile.
pub struct Job<'a> {
    pub path: &'a Path,
    flags: Vec<Flag>,
    /// Those that a main file passes on to the linked files.
    pub inherited_flags: Vec<Flag>,
    pub is_linked: bool,
}

impl Compiler {
    /// Lists the linked files and reads the compilation database.
    pub fn new(options: CompileOptions) -> Result<Self, CompileError> {
        let database = options.compile_commands.as_deref().map(compile_commands::load_flags);
        Ok(Self {
            library: Library::load(&options.link)?,
            database_flags: database.transpose()?.unwrap_or_default(),
            options,
            limits: Limits::default(),
            toolchain: Arc::default(),
            linked_entries: Arc::default(),
            clang_run_count: Arc::default(),
        })
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Returns how many units needed Clang, because no cache had them.
    pub fn get_clang_run_count(&self) -> usize {
        self.clang_run_count.load(Ordering::Relaxed)
    }

    /// Returns whether `path` is one of the linked files.
    pub fn is_linked(&self, path: &Path) -> bool {
        let sources = &self.library.sources;
        path.canonicalize().is_ok_and(|path| sources.iter().any(|it| it.canonical_path == path))
    }

    /// Returns the unit of `main_file`, followed by the linked units.
    pub fn compile_program(&self, main_file: &Path) -> Result<Vec<Unit>, CompileError> {
        let main_job = self.create_main_job(main_file)?;
        let mut jobs = self.list_linked_jobs(&main_job.inherited_flags)?;
        jobs.retain(|job| !is_same_file(job.path, main_file));
        jobs.insert(0, main_job);
        let compile = |job: &Job| self.compile_unit(job, false).map(|(unit, _)| unit);
        self.run_jobs(&jobs, compile, Result::is_err)?.into_iter().collect()
    }

    /// Compiles each job as a file of a test suite, and gives `consume` its unit and stand-ins.
    pub(crate) fn compile_with_recovery<T: Send + Sync>(
        &self,
        jobs: &[Job],
        consume: impl Fn(Unit, Vec<String>) -> Result<T, LoadError> + Sync,
    ) -> Result<Vec<Result<T, LoadError>>, CompileError> {
        let compile = |job: &Job| {
            let (unit, stand_ins) = self.compile_unit(job, true)?;
            consume(unit, stand_ins)
        };
        self.run_jobs(jobs, compile, |_| false)
    }

    /// A compiler that also finds the headers of `directory`.
    pub(crate) fn extend_search_path(&self, directory: &Library) -> Self {
        let mut library = self.library.clone();
        library.add_headers(directory);
        Self { library, linked_entries: Arc::default(), ..self.clone() }
    }

    fn run_jobs<R: Send + Sync>(
        &self,
        jobs: &[Job],
        compile: impl Fn(&Job) -> R + Sync,
        is_final: impl Fn(&R) -> bool + Sync,
    ) -> Result<Vec<R>, CompileError> {
        if jobs.iter().any(|job| !has_extension(job.path, "ll")) && self.toolchain.get().is_none() {
            let clang = find_clang(self.options.clang.as_deref())?;
            let cache = Cache::open(self.options.cache_directory.as_deref())?;
            let _ = self.toolchain.set((clang, cache));
        }
        let initial_run_count = self.get_clang_run_count();
        let results = map_in_parallel(jobs, self.options.jobs, compile, is_final);
        if let Some((_, cache)) = self.toolchain.get()
            && self.get_clang_run_count() > initial_run_count
        {
            cache.evict_entries(MAX_CACHE_SIZE);
        }
        Ok(results)
    }

    pub(crate) fn create_main_job<'a>(&self, path: &'a Path) -> Result<Job<'a>, CompileError> {
        let canonical_path = path.canonicalize().with_path(path)?;
        let flags = read_flags(path, false)?;
        let inherited_flags = flags.iter().filter(|f| f.is_inherited()).cloned().collect();
        // The main file imports the library's headers, which may rely on its prefix header.
        let flags = self.merge_flags(path, &canonical_path, flags, &self.library.prefix_headers);
        Ok(Job { path, flags, inherited_flags, is_linked: false })
    }

    pub(crate) fn list_linked_jobs(
        &self,
        inherited: &[Flag],
    ) -> Result<Vec<Job<'_>>, CompileError> {
        let jobs = self.library.sources.iter().map(|source| {
            let flags = [inherited, &read_flags(&source.path, true)?].concat();
            let prefix_headers = source.prefix_header.as_slice();
            let flags =
                self.merge_flags(&source.path, &source.canonical_path, flags, prefix_headers);
            Ok(Job { path: &source.path, flags, inherited_flags: Vec::new(), is_linked: true })
        });
        jobs.collect()
    }

    /// Orders a file's flags: the defaults, the database's, the directives', and the library's.
    fn merge_flags(
        &self,
        path: &Path,
        canonical_path: &Path,
        directive_flags: Vec<Flag>,
        prefix_headers: &[PathBuf],
    ) -> Vec<Flag> {
        let is_objective_c = has_extension(path, "m");
        let mut flags = vec![Flag::LanguageMode("-fobjc-arc".into())];
        match self.database_flags.get(canonical_path) {
            Some(database_flags) => flags.extend_from_slice(database_flags),
            None if is_objective_c => {
                flags.extend(prefix_headers.iter().cloned().map(Flag::PrefixHeader));
            }
            None => {}
        }
        flags.extend(directive_flags);
        // Where two libraries have a header of one name, a file means the nearer one.
        let mut directories = self.library.include_directories.clone();
        directories.sort_by_key(|directory| {
            Reverse(
                directory.iter().zip(path).take_while(|(first, second)| first == second).count(),
            )
        });
        flags.extend(directories.into_iter().map(|it| Flag::IncludeDirectory("-I", it)));
        flags.retain(|flag| is_objective_c || !flag.is_objective_c_only());
        flags
    }

    /// Returns the unit, and the headers that got stand-ins because it `recovers`.
    fn compile_unit(&self, job: &Job, recovers: bool) -> Result<(Unit, Vec<String>), CompileError> {
        let path = job.path.to_owned();
        let Some((clang, cache)) = self.toolchain.get().filter(|_| !has_extension(&path, "ll"))
        else {
            let unit = Unit { ir: read_text(&path)?, dependencies: vec![path.clone()], path };
            return Ok((unit, Vec::new()));
        };
        let user_flags = Flag::parse_all(&self.options.arguments, Path::new(""));
        let embedded_directory = &cache.header_directory;
        let mut search_path =
            SearchPath { directories: Vec::new(), embedded_directory, library: &self.library };
        let mut roots = vec![job.path];
        // An unknown argument, or a header map, may make Clang read what the scan does not see.
        let mut is_cacheable = user_flags.iter().all(Option::is_some);
        for flag in job.flags.iter().chain(user_flags.iter().flatten()) {
            match flag {
                Flag::IncludeDirectory(_, path) if path.is_file() => is_cacheable = false,
                Flag::IncludeDirectory(_, path) => search_path.directories.push(path),
                Flag::PrefixHeader(path) => roots.push(path),
                Flag::Macro(text) => is_cacheable &= find_references(text.as_bytes()).is_empty(),
                Flag::Warning(_) | Flag::LanguageMode(_) => {}
            }
        }
        let inputs = search_path.scan_inputs(&roots);
        is_cacheable &= !inputs.is_incomplete;
        let mut arguments = self.build_arguments(job, embedded_directory);
        if recovers && self.database_flags.is_empty() {
            // Xcode builds tests in the Debug configuration.
            arguments.insert(0, "-DDEBUG=1".to_owned());
        }
        let key = compute_hash(&(
            &clang.identity,
            env::current_dir().ok(),
            &arguments,
            &inputs,
            recovers,
        ));

        let lock_entries = || self.linked_entries.lock().expect("no holder panics");
        let is_current = |entry: &Entry| {
            entry.fingerprint.is_some()
                && entry.fingerprint == compute_fingerprint(&entry.dependencies, &search_path)
        };
        let in_memory = lock_entries().get(job.path).filter(|pair| pair.0 == key).cloned();
        let cached = (in_memory.map(|(_, entry)| entry).filter(is_current))
            .or_else(|| cache.load_entry(&key).filter(is_current));
        let entry = if let Some(entry) = cached {
            entry
        } else {
            self.clang_run_count.fetch_add(1, Ordering::Relaxed);
            let temporary_directory = create_temporary_directory()?;
            let directory = temporary_directory.path();
            arguments.extend(inputs.write_generated_files(directory)?);
            let compile = |extra_arguments: &[&str]| {
                let extra_arguments = extra_arguments.iter().map(|&it| it.to_owned());
                let arguments = arguments.iter().cloned().chain(extra_arguments).collect();
                clang.compile(&path, arguments, directory, self.limits)
            };
            let mut entry = match recovers {
                true => compile_with_recovery(&directory.join(GENERATED_DIRECTORY), compile)?,
                false => compile(&[]).map(|(ir, dependencies)| Entry {
                    ir,
                    dependencies,
                    ..Entry::default()
                })?,
            };
            entry.dependencies.retain(|dependency| !dependency.starts_with(directory));
            // If a file changed while Clang ran, the IR may belong to either version.
            entry.fingerprint = compute_fingerprint(&entry.dependencies, &search_path)
                .filter(|_| search_path.scan_inputs(&roots) == inputs);
            if is_cacheable {
                // A failed write only costs a later compilation.
                let _ = cache.store_entry(&key, &entry);
            }
            entry
        };
        if job.is_linked && !recovers {
            lock_entries().insert(path.clone(), (key, entry.clone()));
        }
        if let Some(reason) = entry.omission_reason {
            return Err(CompileError::Omitted { path, reason });
        }
        let dependencies =
            select_user_files(&path, entry.dependencies, embedded_directory, &inputs);
        Ok((Unit { path, ir: entry.ir, dependencies }, entry.stand_ins))
    }

    fn build_arguments(&self, job: &Job, embedded_directory: &Path) -> Vec<String> {
        let mut arguments: Vec<_> = COMMON_ARGUMENTS.split(' ').map(String::from).collect();
        arguments.extend(job.flags.iter().flat_map(Flag::to_arguments));
        arguments.extend_from_slice(&self.options.arguments);
        let headers = format_argument(embedded_directory);
        let prefix = EMBEDDED_HEADER_PREFIX.trim_end_matches('/');
        let language = if has_extension(job.path, "m") { "objective-c" } else { "c" };
        let prefix_map = format!("-fdebug-prefix-map={headers}={prefix}");
        arguments.extend([prefix_map, "-isystem".into(), headers, "-x".into(), language.into()]);
        if job.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@")) {
            // The driver passes the bare file name on, where it would be read as a response file.
            // So the file is included into the empty standard input.
            arguments.extend(Flag::PrefixHeader(job.path.to_owned()).to_arguments());
            arguments.push("-".into());
        } else {
            arguments.push(format_argument(job.path));
        }
        arguments
    }
}

fn read_flags(path: &Path, is_linked: bool) -> Result<Vec<Flag>, CompileError> {
    if has_extension(path, "ll") {
        return Ok(Vec::new());
    }
    if !has_extension(path, "m") && !has_extension(path, "c") {
        return Err(CompileError::UnsupportedExtension { path: path.to_owned() });
    }
    let text = read_text(path)?;
    directives::parse_flags(&text, path.parent().unwrap_or(path), is_linked)
        .map_err(|error| CompileError::from_directive(path, &text, error))
}

/// Hashes the contents of `dependencies`, and the files that may shadow them. This covers what the
/// scan cannot see, such as Clang's built-in headers.
fn compute_fingerprint(dependencies: &[PathBuf], search_path: &SearchPath) -> Option<String> {
    let states = dependencies.iter().map(|path| {
        let matches: Vec<_> = search_path.iter_matches(Path::new(path.file_name()?)).collect();
        Some(compute_hash(&(read_file(path).ok()?, matches)))
    });
    Some(compute_hash(&states.collect::<Option<Vec<_>>>()?))
}

/// Returns `source` and `dependencies`, without duplicates, embedded headers and built-in headers.
fn select_user_files(
    source: &Path,
    mut dependencies: Vec<PathBuf>,
    embedded_directory: &Path,
    inputs: &Inputs,
) -> Vec<PathBuf> {
    // Built-in headers are in `clang/VERSION/include`, which the scan does not search.
    let is_built_in = |path: &Path| {
        let components: Vec<_> = path.iter().collect();
        !inputs.file_hashes.contains_key(path)
            && components.windows(3).any(|names| names[0] == "clang" && names[2] == "include")
    };
    dependencies.retain(|path| !path.starts_with(embedded_directory) && !is_built_in(path));
    dependencies.insert(0, source.to_owned());
    let mut visited = HashSet::new();
    dependencies.retain(|path| path.canonicalize().is_ok_and(|path| visited.insert(path)));
    dependencies
}
