//! The summary that follows the results of `archeck check`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use archeck_checker::report::{format_count, sanitize};

use crate::exit::Exit;

/// What the summary needs from one file or test.
pub struct Tally {
    pub exit: Exit,
    pub is_skipped: bool,
    /// The API or the file that it lacks.
    pub missing: Option<String>,
}

impl From<Exit> for Tally {
    fn from(exit: Exit) -> Self {
        Self { exit, is_skipped: false, missing: None }
    }
}

/// Counts `tallies`, which are each of a `noun`, and lists what is missing by frequency.
pub fn format_totals(tallies: &[Tally], noun: &str) -> String {
    let words = [
        (Exit::Passed, false, "as expected"),
        (Exit::Passed, true, "skipped"),
        (Exit::Failed, false, "failed"),
        (Exit::Inconclusive, false, "inconclusive"),
        (Exit::BadInput, false, "refused"),
    ];
    let parts = words.into_iter().enumerate().filter_map(|(index, (exit, is_skipped, word))| {
        let count =
            tallies.iter().filter(|it| (it.exit, it.is_skipped) == (exit, is_skipped)).count();
        (count > 0 || index == 0).then(|| format!("{count} {word}"))
    });
    let mut counts = BTreeMap::<_, u64>::new();
    for name in tallies.iter().filter_map(|it| it.missing.as_deref()) {
        *counts.entry(name).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let mut text = String::from(if counts.is_empty() { "" } else { "\nNot supported\n" });
    for (name, count) in counts {
        text += &format!("  {:>10}  {}\n", format_count(count, noun), sanitize(name));
    }
    let total = format_count(tallies.len() as u64, noun);
    format!("{text}\n{total}: {}\n", Vec::from_iter(parts).join(", "))
}
