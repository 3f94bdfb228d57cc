//! Each C and Objective-C file under `programs/` gives the verdict in its `// expect:` line.
//!
//! More comments make a test stricter:
//! - `// message: TEXT` is part of the expected finding's message.
//! - `// unsupported: TEXT` is part of what makes the check inconclusive.
//! - `// output: TEXT`, once for each line, is the standard output and then the standard error.
//! - `// fault` ends lines of which at least one is in the finding's call stack.
//!
//! A file with `// variants: A B` is a test for each word, compiled with that macro defined. Any of
//! the other comments may then name one, as in `// expect(A): leak` or `// fault(A)`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use archeck_base::Span;
use archeck_objc::{Builtin, Options, Runner, Status, check};
use archeck_source::directives::parse_expectation;
use archeck_source::testing::skip_without_clang;
use archeck_source::{CompileOptions, Compiler, SourceProgram};
use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

/// The search is capped by work, so that no verdict depends on the machine's speed.
const MAX_EXECUTIONS: u64 = 1_500;
const MAX_STEPS: u64 = 600_000;

fn main() {
    let directory =
        std::env::var_os("ARCHECK_PROGRAMS").map_or("tests/programs".into(), PathBuf::from);
    let (mut trials, is_skipped) = (Vec::new(), skip_without_clang());
    for entry in WalkDir::new(&directory).sort_by_file_name() {
        let path = entry.expect("the directory is readable").into_path();
        if path.extension().is_none_or(|it| it != "m" && it != "c") {
            continue;
        }
        let text = fs::read_to_string(&path).expect("the file is readable");
        let variants = list_comments(&text, "variants", "").join(" ");
        for variant in variants.split(' ').map(str::to_owned) {
            let name = format!("{} {variant}", path.strip_prefix(&directory).unwrap().display());
            let (path, text) = (path.clone(), text.clone());
            trials.push(
                Trial::test(name.trim(), move || verify(&path, &text, &variant))
                    .with_ignored_flag(is_skipped),
            );
        }
    }
    assert!(!trials.is_empty(), "there are no programs");
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// The values of the comments with this key, for this variant or else for all.
fn list_comments<'a>(text: &'a str, key: &str, variant: &str) -> Vec<&'a str> {
    let list = |prefix: String| -> Vec<_> {
        let values = text.lines().filter_map(|line| line.trim_start().strip_prefix(&prefix));
        values.map(|value| value.strip_prefix(' ').unwrap_or(value)).collect()
    };
    Some(list(format!("// {key}({variant}):")))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| list(format!("// {key}:")))
}

fn verify(path: &Path, text: &str, variant: &str) -> Result<(), Failed> {
    let get_comments = |key| list_comments(text, key, variant);
    let expect = format!("// expect: {}", get_comments("expect").first().unwrap_or(&"clean"));
    let expect = parse_expectation(path, &expect)?;
    let arguments = Vec::from_iter((!variant.is_empty()).then(|| format!("-D{variant}")));
    let units = Compiler::new(CompileOptions { arguments, ..CompileOptions::default() })?
        .compile_program(path)?;
    let program = SourceProgram::load(&units, expect)?;

    let first = Runner::new(&Builtin, &program).follow(&Default::default(), Default::default());
    let executions = Some(MAX_EXECUTIONS.min(MAX_STEPS / first.steps.max(1)).max(20));
    let options = Options { executions, time: Duration::from_secs(3600), ..Options::default() };
    let report = check(&Builtin, &program, &options);

    let mut summary = format!(
        "{} executions, exhaustive: {}, limit: {:?}\n",
        report.executions, report.exhaustive, report.limit
    );
    let findings =
        report.findings.iter().map(|it| (format!("{}: {}", it.kind, it.message), &it.stack));
    for (title, stack) in findings
        .chain(report.unsupported.iter().map(|it| (format!("unsupported: {}", it.name), &it.stack)))
    {
        summary += &format!("{title}\n");
        summary.extend(
            stack.iter().map(|frame| {
                format!("  {} {}\n", frame.function, quote_line(&program, frame.span))
            }),
        );
    }
    let output =
        String::from_utf8_lossy(&[&report.output.standard[..], &report.output.error].concat())
            .into_owned();
    let require = |is_true: bool, claim: &str| {
        is_true.then_some(()).ok_or_else(|| format!("expected {claim}\n{summary}{output}"))
    };
    if std::env::var_os("ARCHECK_VERBOSE").is_some() {
        eprintln!("{summary}{output}");
    }

    if let Some(name) = get_comments("unsupported").first() {
        require(report.status(expect, &options) == Status::Inconclusive, "no verdict")?;
        return Ok(require(report.unsupported.is_some_and(|it| it.name.contains(name)), name)?);
    }
    require(report.status(expect, &options) == Status::Passed, &expect.to_string())?;
    let lines = get_comments("output");
    require(lines.is_empty() || output.lines().eq(lines), "the output in its comments")?;
    let Some(finding) = report.findings.iter().find(|it| expect.contains(it.kind)) else {
        return Ok(());
    };
    get_comments("message")
        .into_iter()
        .try_for_each(|it| require(finding.message.contains(it), it))?;
    let is_marked =
        |line: &str| line.ends_with("// fault") || line.ends_with(&format!("// fault({variant})"));
    let has_marked_line =
        finding.stack.iter().any(|frame| is_marked(&quote_line(&program, frame.span)));
    require(has_marked_line || !text.lines().any(is_marked), "a marked line in the stack")?;
    let replay = Runner::new(&Builtin, &program).replay(&finding.schedule, finding.heap);
    Ok(require(
        replay.fits && replay.outcome.finding().is_some_and(|it| it.kind == finding.kind),
        "the finding to replay",
    )?)
}

fn quote_line(program: &SourceProgram, span: Span) -> String {
    let Some(file) = program.files.iter().rfind(|file| file.start <= span.start) else {
        return String::new();
    };
    let (before, rest) = file.text.split_at((span.start - file.start) as usize);
    format!("{}: {}", before.matches('\n').count() + 1, &rest[..(span.end - span.start) as usize])
}
