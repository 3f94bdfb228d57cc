//! The allowlist of Clang options that a checked file or a compilation database may set.
//!
//! An option is parsed to a [`Flag`] and formatted again, so no word reaches Clang unexamined.

use std::path::{Path, PathBuf};

use crate::files::format_argument;

/// The features that `-fNAME` and `-fno-NAME` may set.
const LANGUAGE_FEATURES: &[&str] = &[
    "blocks",
    "builtin",
    "common",
    "exceptions",
    "gnu89-inline",
    "objc-arc",
    "objc-arc-exceptions",
    "objc-exceptions",
    "objc-weak",
    "short-enums",
    "signed-char",
    "strict-aliasing",
    "unsigned-char",
    "wrapv",
];
const OPTIONS_WITH_VALUE: &[&str] =
    &["-D", "-U", "-I", "-iquote", "-isystem", "-idirafter", "-include"];

/// An allowed option.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flag {
    /// `-DNAME=VALUE` or `-UNAME`.
    Macro(String),
    /// A header search directory, with the option that added it.
    IncludeDirectory(&'static str, PathBuf),
    /// `-include FILE`.
    PrefixHeader(PathBuf),
    Warning(String),
    LanguageMode(String),
}

impl Flag {
    /// Parses `word`, taking a separate value from `rest`. Paths are relative to `directory`.
    /// Returns `None` for an option that is not allowed.
    pub fn parse<'a>(
        word: &'a str,
        rest: &mut impl Iterator<Item = &'a str>,
        directory: &Path,
    ) -> Option<Self> {
        if let Some(&option) = OPTIONS_WITH_VALUE.iter().find(|&option| word.starts_with(option)) {
            let value = if word == option { rest.next()? } else { &word[option.len()..] };
            // A leading hyphen is the rest of another option, such as `-include-pch`.
            if value.is_empty() || value.starts_with('-') || value.contains(char::is_control) {
                return None;
            }
            return match option {
                // The driver passes the value on as its own word, where `@file` would be expanded.
                "-D" | "-U" => value
                    .starts_with(|c: char| c.is_alphabetic() || c == '_')
                    .then(|| Self::Macro(format!("{option}{value}"))),
                "-include" => Some(Self::PrefixHeader(directory.join(value))),
                _ => Some(Self::IncludeDirectory(option, directory.join(value))),
            };
        }
        // This excludes the comma of `-Wl,`, `-Wp,` and `-Wa,`.
        if !word.chars().all(|c| c.is_ascii_alphanumeric() || "-=+#:_".contains(c)) {
            return None;
        }
        if word.starts_with("-W") || matches!(word, "-w" | "-pedantic" | "-pedantic-errors") {
            return Some(Self::Warning(word.to_owned()));
        }
        let feature = word.strip_prefix("-fno-").or_else(|| word.strip_prefix("-f"));
        (word.starts_with("-std=") || feature.is_some_and(|name| LANGUAGE_FEATURES.contains(&name)))
            .then(|| Self::LanguageMode(word.to_owned()))
    }

    /// Parses each option in `words`, with `None` for each word that is not allowed.
    pub fn parse_all(words: &[String], directory: &Path) -> Vec<Option<Self>> {
        let mut words = words.iter().map(String::as_str);
        std::iter::from_fn(|| Some(Self::parse(words.next()?, &mut words, directory))).collect()
    }

    /// Whether a main file passes this flag on to the linked files.
    pub fn is_inherited(&self) -> bool {
        !matches!(self, Self::Warning(_) | Self::LanguageMode(_))
    }

    pub fn is_objective_c_only(&self) -> bool {
        matches!(self, Self::LanguageMode(word) if word.contains("objc"))
    }

    /// The words that [`Self::parse`] reads, with each path formatted by `format_path`.
    pub fn to_words(&self, format_path: impl Fn(&Path) -> String) -> Vec<String> {
        match self {
            Self::IncludeDirectory(option, path) => vec![(*option).into(), format_path(path)],
            Self::PrefixHeader(path) => vec!["-include".into(), format_path(path)],
            _ => self.to_arguments(),
        }
    }

    pub fn to_arguments(&self) -> Vec<String> {
        match self {
            Self::Macro(word) | Self::Warning(word) | Self::LanguageMode(word) => {
                vec![word.clone()]
            }
            Self::IncludeDirectory(option, path) => vec![(*option).into(), format_argument(path)],
            // The driver's own `-include` would prefer a precompiled `FILE.gch`.
            Self::PrefixHeader(path) => {
                ["-Xclang", "-include", "-Xclang", &format_argument(path)].map(String::from).into()
            }
        }
    }
}
