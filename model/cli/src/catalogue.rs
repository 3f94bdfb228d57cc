//! The scenarios and Objective-C programs that are embedded in the binary.

use std::collections::BTreeMap;

use archeck_checker::report::Tone;
use archeck_checker::source::parse_expectation;
use archeck_scenario::{Error, Span, parse};
use include_dir::{Dir, include_dir};

use crate::console::{CliError, Console, Result};
use crate::exit::Exit;

static CASES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// Prints the scenario with this name, or lists them all with their verdicts and first comments.
pub fn run(name: Option<&str>, console: &Console) -> Result<Exit> {
    let mut cases = BTreeMap::new();
    collect_cases(&CASES, &mut cases);
    if let Some(name) = name {
        let stem = name.rsplit('/').next().unwrap_or(name).trim_end_matches(".arc");
        console.print(cases.get(stem).ok_or_else(|| {
            let error = Error::unknown(Span::default(), "case", stem, cases.keys().copied())
                .or_help("`archeck cases` lists them");
            CliError::Plain(format!("{error}; {}", error.help.as_deref().unwrap_or_default()))
        })?);
        return Ok(Exit::Passed);
    }
    let width = cases.keys().map(|name| name.len()).max().unwrap_or(0);
    for (name, text) in cases {
        let verdict = match name.ends_with(".m") {
            true => parse_expectation(name.as_ref(), text),
            false => parse(text).map(|program| program.directives.expect),
        };
        let verdict = verdict.unwrap_or_default();
        let summary = text.lines().next().and_then(|line| line.strip_prefix("// ")).unwrap_or("");
        let name = console.style.paint(Tone::Bold, format!("{name:<width$}"));
        console.print(&format!("{name}  {verdict:<21}  {summary}\n"));
    }
    Ok(Exit::Passed)
}

fn collect_cases(directory: &'static Dir<'_>, cases: &mut BTreeMap<&'static str, &'static str>) {
    cases.extend(directory.files().filter_map(|file| {
        let name = file.path().file_name()?.to_str()?;
        let name = name.strip_suffix(".arc").or(name.ends_with(".m").then_some(name))?;
        Some((name, file.contents_utf8()?))
    }));
    directory.dirs().for_each(|inner| collect_cases(inner, cases));
}
