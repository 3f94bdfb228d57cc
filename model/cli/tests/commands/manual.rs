//! The `console` blocks of the README and the manual show what their commands print.
//!
//! A command follows `$ `, and runs in a new directory per page, beside links to the checkout's
//! scenarios. In its output, a line `...` stands for any lines and `[..]` for any text in a line.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::Sandbox;

#[test]
fn every_command_prints_what_is_shown() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([root.join("README.md")]);
    let (mut commands, mut mismatches) = (0, String::new());
    for page in pages.filter(|it| it.is_file() && it.extension().is_some_and(|it| it == "md")) {
        let dir = Sandbox::with(&[]);
        for directory in ["model", "proptest-regressions"] {
            symlink(root.join(directory), dir.0.path().join(directory)).unwrap();
        }
        for (command, expected) in extract_commands(&fs::read_to_string(&page).unwrap()) {
            let line = ["cargo run -q --", "cargo run --release --", "cargo run --"]
                .iter()
                .fold(command.to_owned(), |line, cargo| line.replace(cargo, "archeck"));
            let actual = dir.run(&format!("exec 2>&1; {}", expand_braces(&line))).stdout;
            commands += 1;
            if !matches(&lines(expected), &lines(&actual)) {
                mismatches += &format!("{}: $ {command}\n{actual}\n", page.display());
            }
        }
    }
    assert!(commands > 0 && mismatches.is_empty(), "these print something else:\n{mismatches}");
}

/// Each command of a page, with the output shown for it.
fn extract_commands(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```console").skip(1).filter_map(|rest| rest.split("\n```").next());
    let commands = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    commands.map(|text| text.split_once('\n').unwrap_or((text, ""))).collect()
}

/// `a-{b,c}.arc`, which the pages use and a POSIX shell lacks.
fn expand_braces(line: &str) -> String {
    let expand = |word: &str| {
        let (before, rest) = word.split_once('{')?;
        let (choices, after) = rest.split_once('}').filter(|(choices, _)| choices.contains(','))?;
        Some(choices.split(',').map(|choice| format!("{before}{choice}{after} ")).collect())
    };
    Vec::from_iter(line.split(' ').map(|word| expand(word).unwrap_or(word.to_owned()))).join(" ")
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match (expected, actual) {
        ([dots, rest @ ..], _) if dots.trim() == "..." => {
            (0..=actual.len()).any(|skipped| matches(rest, &actual[skipped..]))
        }
        ([pattern, expected @ ..], [line, actual @ ..]) => {
            matches_line(pattern, line) && matches(expected, actual)
        }
        _ => expected.is_empty() && actual.is_empty(),
    }
}

fn matches_line(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("[..]") else { return pattern == line };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).filter_map(|index| line.get(index..)).any(|end| matches_line(rest, end))
    })
}

#[test]
fn output_must_match_apart_from_wildcards() {
    assert!(matches(&["a [..] c", "...", "z"], &["a b c", "x", "y", "z"]));
    assert!(!matches(&["a [..] c"], &["a b d"]));
    assert!(!matches(&["a"], &["a", "b"]));
}
