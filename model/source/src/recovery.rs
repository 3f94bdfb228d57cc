//! What a test suite does about a file that Clang refuses for lack of a header or a declaration.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use archeck_llvm::OmittedFile;

use crate::cache::Entry;
use crate::error::CompileError;
use crate::files::write_file;

const MAX_STAND_IN_COUNT: usize = 32;
/// Parts of the errors that a missing declaration causes.
const MISSING_DECLARATION_ERRORS: &str = "cannot find interface|cannot find protocol|\
    expected a type|file not found|forward class|forward declaration|implicit declaration|\
    incomplete type|no known class method|no known instance method|no member named|\
    no type or protocol named|no visible @interface|not found on object|undeclared|\
    unknown receiver|unknown type name|without a definition";
/// Parts of the errors that show a file to be written for manual reference counting.
const MANUAL_COUNTING_ERRORS: &str =
    "ARC forbids explicit message send|-fno-objc-arc|without ARC|not available in automatic";

/// The IR of a unit, and the files that Clang read.
type Output = (String, Vec<PathBuf>);

/// Calls `compile` with extra arguments until it succeeds, or until nothing is left to try. Each
/// missing `<header>` gets an empty stand-in in `include_directory`.
pub fn compile_with_recovery(
    include_directory: &Path,
    compile: impl Fn(&[&str]) -> Result<Output, CompileError>,
) -> Result<Entry, CompileError> {
    // A guessed signature could pass arguments wrongly.
    let mut arguments = vec!["-Werror=implicit-function-declaration"];
    let mut entry = Entry::default();
    loop {
        let (diagnostics, missing_header) = match compile(&arguments) {
            Ok((ir, dependencies)) => return Ok(Entry { ir, dependencies, ..entry }),
            Err(CompileError::Diagnostics { diagnostics, missing_header }) => {
                (diagnostics, missing_header)
            }
            Err(error) => return Err(error),
        };
        let errors = Vec::from_iter(diagnostics.lines().filter(|it| it.contains("error: ")));
        let has_error = |patterns: &str| {
            errors.iter().any(|error| patterns.split('|').any(|it| error.contains(it)))
        };
        let can_replace = |name: &&String| {
            Path::new(name).components().all(|it| matches!(it, Component::Normal(_)))
                && entry.stand_ins.len() < MAX_STAND_IN_COUNT
        };
        if let Some(name) = missing_header.as_ref().filter(can_replace) {
            write_file(&include_directory.join(name), b"")?;
            entry.stand_ins.push(name.clone());
        } else if has_error(MANUAL_COUNTING_ERRORS) && !arguments.contains(&"-fno-objc-arc") {
            arguments.push("-fno-objc-arc");
        } else if !entry.stand_ins.is_empty() {
            let reason = format!("needs {}", format_headers(&entry.stand_ins));
            return Ok(Entry { omission_reason: Some(reason), ..entry });
        } else if has_error(MISSING_DECLARATION_ERRORS) {
            let reason = format!("lacks a declaration: {}", errors[0].replacen("error: ", "", 1));
            return Ok(Entry { omission_reason: Some(reason.replacen("fatal ", "", 1)), ..entry });
        } else {
            return Err(CompileError::Diagnostics { diagnostics, missing_header });
        }
    }
}

pub fn format_headers(names: &[String]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("<{name}>"))).join(", ")
}

/// What a file that was not compiled appears to define.
#[derive(Default)]
pub struct Outline {
    pub file: OmittedFile,
    /// The names of its tests, as in `-[CacheTests testEviction]`.
    pub tests: BTreeSet<String>,
}

impl Outline {
    /// Scans `text`, in which a definition starts in the first column. Extra symbols are harmless.
    pub fn scan(text: &str, description: String) -> Self {
        let mut outline = Self::default();
        outline.file.description = description;
        let (mut class, mut is_category) = ("", false);
        for line in text.lines() {
            let method = line.trim_start().strip_prefix(['-', '+']).map(str::trim_start);
            if let Some(rest) = line.strip_prefix("@implementation") {
                (class, is_category) = (iter_words(rest).next().unwrap_or(""), rest.contains('('));
                outline.file.symbols.extend((!is_category).then(|| class.to_owned()));
                // A method may follow on the same line.
                let words = iter_words(rest).skip(2).filter(|_| is_category);
                outline.file.selectors.extend(words.map(str::to_owned));
            } else if line.starts_with("@end") {
                (class, is_category) = ("", false);
            } else if let Some((result, rest)) = method.and_then(split_result_type) {
                let name = iter_words(rest).next().unwrap_or("");
                let is_test = result.trim() == "void" && name.starts_with("test");
                if is_test && !class.is_empty() && !rest.contains(':') {
                    outline.tests.insert(format!("-[{class} {name}]"));
                }
                outline.file.selectors.extend(is_category.then(|| name.to_owned()));
            } else if line.starts_with(|it: char| it.is_alphabetic() || it == '_') {
                // In a category, such a line may be a macro that defines methods.
                let words = || iter_words(line).map(str::to_owned);
                outline.file.symbols.extend(words());
                outline.file.selectors.extend(words().filter(|_| is_category));
            }
        }
        outline
    }
}

/// Splits `(type)rest` at the parenthesis that closes the first.
fn split_result_type(method: &str) -> Option<(&str, &str)> {
    let (method, mut depth) = (method.strip_prefix('(')?, 1);
    method.split_once(|it| {
        depth += i32::from(it == '(') - i32::from(it == ')');
        depth == 0
    })
}

fn iter_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}
