//! The errors between a path and its IR.

use std::io;
use std::path::{Path, PathBuf};

/// Why a program was not compiled. No message contains a raw terminal control character.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum CompileError {
    /// A file could not be read, written or run.
    #[error("{}: {source}", format_path(path))]
    Io { path: PathBuf, source: io::Error },
    /// The file is in no supported language.
    #[error("{}: expected a .m, .c or .ll file", format_path(path))]
    UnsupportedExtension { path: PathBuf },
    /// A directive is invalid. The span of `error` is a range of `text`.
    #[error("{}:{}", format_path(path), format_directive_error(text, error))]
    Directive { path: PathBuf, text: String, error: Box<archeck_base::Error> },
    /// The compilation database is invalid.
    #[error("{}: invalid compilation database: {}", format_path(path), escape_controls(message))]
    CompileCommands { path: PathBuf, message: String },
    /// There is no such executable.
    #[error(
        "cannot find `{}`, which compiles .m and .c files\n\
         help: {install_hint}, or give its path with --clang or CLANG",
        format_path(name)
    )]
    ClangNotFound { name: PathBuf, install_hint: &'static str },
    /// The executable is not Clang, is too old, or lacks the target.
    #[error("{} {reason}\nhelp: select another compiler with --clang or CLANG", format_path(clang))]
    UnsupportedClang { clang: PathBuf, reason: String },
    /// Clang refused the source.
    #[error("{}{}", escape_controls(diagnostics), format_missing_header(missing_header.as_deref()))]
    Diagnostics { diagnostics: String, missing_header: Option<String> },
    /// A file of a test suite needs a header or a declaration that is missing.
    #[error("{} {}", format_path(path), escape_controls(reason))]
    Omitted { path: PathBuf, reason: String },
    /// Clang was killed at one of the [`Limits`](crate::Limits).
    #[error("{}: Clang exceeded {limit}", format_path(path))]
    LimitExceeded { path: PathBuf, limit: String },
}

/// Why a file gives no program.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// A unit's IR could not be parsed.
    #[error("the IR of {}: {error}", format_path(path))]
    Parse {
        /// The unit's source file.
        path: PathBuf,
        /// What is wrong, and where in the IR.
        error: archeck_ir::ParseError,
    },
    /// The units could not be linked.
    #[error(transparent)]
    Link(#[from] archeck_llvm::LinkError),
    /// A file could not be read or compiled.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// The file does not define `main`.
    #[error(
        "{}: no `main` function is defined\n\
         help: check a file that defines `main` or has XCTest tests, and pass this one with --link",
        format_path(.0)
    )]
    NoMain(PathBuf),
    /// A saved failure names a test that its file no longer has, or that cannot be compiled.
    #[error("{}: the test `{}` is not available", format_path(.0), escape_controls(.1))]
    MissingTest(PathBuf, String),
}

impl CompileError {
    pub(crate) fn from_directive(path: &Path, text: &str, error: archeck_base::Error) -> Self {
        Self::Directive { path: path.into(), text: text.into(), error: error.into() }
    }
}

/// Adds a path to an I/O error.
pub(crate) trait WithPath<T> {
    fn with_path(self, path: &Path) -> Result<T, CompileError>;
}

impl<T> WithPath<T> for io::Result<T> {
    fn with_path(self, path: &Path) -> Result<T, CompileError> {
        self.map_err(|source| CompileError::Io { path: path.to_owned(), source })
    }
}

/// Escapes control characters and bidirectional overrides, except for newlines and tabs.
fn escape_controls(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        let is_override = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_override || character.is_control() && !matches!(character, '\n' | '\t') {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn format_path(path: &Path) -> String {
    escape_controls(&path.to_string_lossy())
}

fn format_directive_error(text: &str, error: &archeck_base::Error) -> String {
    let prefix = text.get(..error.span.start as usize).unwrap_or(text);
    let line = prefix.split('\n').count();
    let column = prefix.chars().rev().take_while(|c| !matches!(c, '\n' | '\u{feff}')).count() + 1;
    let help = error.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    format!("{line}:{column}: {error}{help}")
}

fn format_missing_header(header: Option<&str>) -> String {
    let header = escape_controls(header.unwrap_or_default());
    header.split_once('/').map_or_else(String::new, |(framework, _)| {
        format!(
            "\nnote: <{header}> is not supported; \
             if `{framework}` is your own library, pass its directory with --link"
        )
    })
}
