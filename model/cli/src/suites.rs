//! Replaces the files of XCTest suites with their tests.

use std::collections::BTreeSet;
use std::path::PathBuf;

use archeck_checker::source::{Loader, Suite, is_source_path};

use crate::console::Console;
use crate::input::{Entry, EntryKind};

/// How many notes about left-out files are shown without `--verbose`.
const MAX_NOTE_COUNT: usize = 10;

/// Each directory in `paths` is a suite, and so are the source files in `paths` together.
pub fn expand_suites(
    mut entries: Vec<Entry>,
    paths: &[PathBuf],
    loader: &Loader,
    console: &Console,
    is_verbose: bool,
) -> Vec<Entry> {
    let files = paths.iter().filter(|it| it.is_file() && is_source_path(it)).cloned();
    let directories = paths.iter().filter(|it| it.is_dir()).map(|it| vec![it.clone()]);
    let mut notes = BTreeSet::new();
    for group in directories.chain([files.collect()]) {
        let is_member = |entry: &Entry| {
            matches!(entry.kind, EntryKind::File)
                && is_source_path(&entry.path)
                && group.iter().any(|it| entry.path.starts_with(it))
        };
        let Some(first_index) = entries.iter().position(is_member) else { continue };
        match loader.load_suite(&group) {
            Ok(mut suite) => {
                notes.append(&mut suite.notes);
                entries = replace_members(entries, suite);
            }
            Err(error) => {
                entries[first_index].kind = EntryKind::Error(error.into());
                entries.retain(|entry| !is_member(entry));
            }
        }
    }
    let shown_count = if is_verbose { notes.len() } else { notes.len().min(MAX_NOTE_COUNT) };
    notes.iter().take(shown_count).for_each(|note| console.note(note));
    if notes.len() > shown_count {
        console.note(&format!("--verbose shows {} more such notes", notes.len() - shown_count));
    }
    entries
}

fn replace_members(entries: Vec<Entry>, mut suite: Suite) -> Vec<Entry> {
    let mut expanded = Vec::new();
    for entry in entries {
        let Entry { path, is_explicit, .. } = &entry;
        if !matches!(entry.kind, EntryKind::File) || !suite.members.contains(path) {
            expanded.push(entry);
            continue;
        }
        let errors = suite.errors.extract_if(.., |it| it.0 == *path);
        let tests = suite.tests.extract_if(.., |it| it.path == *path);
        let kinds =
            errors.map(|it| EntryKind::Error(it.1.into())).chain(tests.map(EntryKind::Test));
        expanded.extend(kinds.map(|kind| Entry {
            path: path.clone(),
            is_explicit: *is_explicit,
            kind,
        }));
    }
    // A suite also has files that a directory search skips, such as those behind a link.
    let errors = suite.errors.into_iter().map(|(path, it)| (path, EntryKind::Error(it.into())));
    let tests = suite.tests.into_iter().map(|it| (it.path.clone(), EntryKind::Test(it)));
    expanded.extend(errors.chain(tests).map(|(path, kind)| Entry {
        path,
        is_explicit: false,
        kind,
    }));
    expanded
}
