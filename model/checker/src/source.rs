//! Programs in Objective-C, C or LLVM IR.

use std::path::Path;

pub use archeck_base::Timing;
pub use archeck_source::directives::parse_expectation;
pub use archeck_source::testing::skip_without_clang;
pub use archeck_source::{
    CompileError, CompileOptions, LoadError, Loader, SourceOptions, SourceProgram, Suite, Test,
    is_program_path, is_saved_failure, is_source_path, is_unsupported_language,
};

use crate::report::Source;

/// Loads a `.m`, `.c` or `.ll` file, or a saved failure of one. Returns the program to
/// [`check`](crate::check), and the source to report its findings in.
///
/// # Errors
/// If Clang is needed and missing, or the file does not compile or link, or has no `main`.
pub fn compile_file(
    path: impl AsRef<Path>,
    options: &SourceOptions,
) -> Result<(SourceProgram, Source), LoadError> {
    let program = Loader::new(options.clone())?.load_file(path.as_ref())?;
    let source = create_source(path.as_ref(), &program);
    Ok((program, source))
}

/// Loads the XCTest tests in a directory or a file. [`Loader::load_suite`] gives more detail.
///
/// # Errors
/// If Clang is missing, or any file has an error other than a missing header or declaration.
pub fn compile_tests(
    path: impl AsRef<Path>,
    options: &SourceOptions,
) -> Result<Vec<Test>, LoadError> {
    let suite = Loader::new(options.clone())?.load_suite(&[path.as_ref().into()])?;
    suite.errors.into_iter().next().map_or(Ok(suite.tests), |(_, error)| Err(error))
}

/// The files of `program`, which was loaded from `path`, for reports.
pub fn create_source(path: &Path, program: &SourceProgram) -> Source {
    let files = program.files.iter().map(|file| (&*file.name, &*file.text, file.start));
    Source::from_files(path.to_string_lossy(), files)
}
