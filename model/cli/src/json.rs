//! The objects that `--json` prints.

use std::path::Path;
use std::time::Instant;

use archeck_checker::minimize::Reproducer;
use archeck_checker::report::{Account, Source, coverage};
use archeck_checker::{Detail, Finding, Output, Report, StackFrame};
use archeck_scenario::{Program, Span};
use serde_json::{Value as Json, json};

use crate::console::CliError;
use crate::exit::Exit;
use crate::input::LoadedScenario;

/// One line with the fields that every command has, and then those of `fields`.
pub fn format_line(file: Option<&Path>, exit: Exit, start: Instant, mut fields: Json) -> String {
    let status = match exit {
        Exit::Passed => "passed",
        Exit::Inconclusive => "inconclusive",
        Exit::Failed => "failed",
        Exit::BadInput => "error",
    };
    let mut object = json!({
        "file": file.map(Path::to_string_lossy),
        "status": status,
        "findings": [],
        "exhaustive": false,
        "executions": 0,
        "seconds": start.elapsed().as_micros() as f64 / 1e6,
    });
    if let (Some(object), Some(fields)) = (object.as_object_mut(), fields.as_object_mut()) {
        object.append(fields);
    }
    format!("{object}\n")
}

pub fn encode_error(error: &CliError) -> Json {
    match error {
        CliError::Plain(message) => json!({ "error": { "message": message } }),
        CliError::Load(error) => json!({ "error": { "message": error.to_string() } }),
        CliError::InSource(details) => {
            let (source, error) = &**details;
            let (line, column) = source.position(error.span);
            let (message, help) = (&error.message, &error.help);
            json!({ "error": { "message": message, "line": line, "column": column, "help": help } })
        }
    }
}

/// `output` is what a compiled program printed.
pub fn encode_report(
    report: &Report,
    loaded: &LoadedScenario,
    findings: Vec<Json>,
    output: &Output,
) -> Json {
    let (source, is_compiled) = (&loaded.source, loaded.program.as_arc().is_none());
    let heaps = report.coverage.iter().map(|it| {
        let mut pass = json!({
            "heap": it.heap.name(),
            "sentinel": it.variant.sentinel,
            "any_width": it.variant.workers.is_some(),
            "reuses_compared_address": it.variant.address_reuse.is_some(),
            "exhausted": it.exhausted,
            "preemptions": it.preemptions,
            "sampled": it.sampled,
        });
        if is_compiled {
            pass["timing"] = it.variant.timing.name().into();
        }
        pass
    });
    let races = report.races.iter().map(|race| {
        let lines = race.spans.map(|span| source.position(span).0);
        let mut object =
            json!({ "slot": race.name, "lines": lines, "only_tagged": race.only_tagged });
        if is_compiled {
            object["stacks"] = race.stacks.iter().map(|it| encode_stack(it, source)).collect();
        }
        object
    });
    let mut object = json!({
        "findings": findings,
        "exhaustive": report.exhaustive,
        "executions": report.executions,
        "covered": coverage(report),
        "coverage": heaps.collect::<Json>(),
        "limit": report.limit.map(|limit| limit.to_string()),
        "races": races.collect::<Json>(),
    });
    if is_compiled {
        let [stdout, stderr] =
            [&output.standard, &output.error].map(|it| String::from_utf8_lossy(it));
        object["output"] = json!({ "stdout": stdout, "stderr": stderr });
        object["unsupported"] =
            json!(report.unsupported.as_ref().map(|it| {
                json!({ "name": it.name, "stack": encode_stack(&it.stack, source) })
            }));
        object["notes"] = json!(loaded.program.get_changes());
    }
    if loaded.program.get_test_name().is_some() {
        object["skipped"] = report.is_skipped().into();
    }
    add_test_name(object, loaded.program.get_test_name())
}

pub fn add_test_name(mut object: Json, name: Option<&str>) -> Json {
    name.inspect(|&name| object["test"] = name.into());
    object
}

/// A test whose file could not be compiled, for `reason`.
pub fn encode_omitted_test(name: Option<&str>, reason: &str) -> Json {
    add_test_name(json!({ "skipped": false, "unsupported": { "name": reason, "stack": [] } }), name)
}

fn encode_location(span: Span, source: &Source) -> Json {
    json!({ "file": source.get_file_name(span), "line": source.position(span).0 })
}

fn encode_stack(stack: &[StackFrame], source: &Source) -> Json {
    let frames = stack.iter().map(|frame| {
        let mut object = encode_location(frame.span, source);
        object["function"] = (*frame.function).into();
        object
    });
    frames.collect()
}

/// A compiled program's finding, with its call stacks and the lines that its report labels.
pub fn encode_account(account: &Account<'_>, source: &Source, path: Option<&Path>) -> Json {
    let finding = account.get_finding();
    let mut object = encode_finding(finding, None, source, path);
    object["file"] = source.get_file_name(finding.span).into();
    object["stack"] = encode_stack(&finding.stack, source);
    let other_stack = match &finding.detail {
        Detail::ConflictingAccess { stack, .. } => Some(&stack[..]),
        _ => None,
    };
    let stacks = [
        ("allocation_stack", account.find_allocation_stack()),
        ("release_stack", account.find_release_stack()),
        ("other_stack", other_stack),
    ];
    for (key, stack) in stacks {
        object[key] = json!(stack.map(|it| encode_stack(it, source)));
    }
    if let Detail::Deadlock(waiters) = &finding.detail {
        let waiters = waiters.iter().map(|it| {
            json!({ "thread": it.thread, "waits_for": it.waits_for, "stack": encode_stack(&it.stack, source) })
        });
        object["waiters"] = waiters.collect();
    }
    let labels = account.collect_labels().into_iter().map(|label| {
        let mut object = encode_location(label.span, source);
        (object["text"], object["message"]) =
            (source.get_text(label.span).into(), label.text.into());
        object
    });
    (object["labels"], object["advice"]) = (labels.collect(), account.advice().into());
    object
}

/// `program` is the `.arc` program, and `path` the file that `finding` was saved in, if any.
pub fn encode_finding(
    finding: &Finding,
    program: Option<&Program>,
    source: &Source,
    path: Option<&Path>,
) -> Json {
    let (line, column) = source.position(finding.span);
    let schedule: Vec<_> = finding.schedule.to_words().iter().map(|it| it.to_string()).collect();
    let mut object = json!({
        "kind": finding.kind.name(),
        "message": finding.message,
        "statements": program.map(Program::statements),
        "threads": finding.threads,
        "preemptions": finding.preemptions,
        "line": line,
        "column": column,
        "heap": finding.heap.name(),
        "schedule": schedule.join(" "),
    });
    if let Detail::Leaks(leaks) = &finding.detail {
        let leaks =
            leaks.iter().map(|it| json!({ "cause": it.cause.name(), "path": it.description }));
        object["leaks"] = leaks.collect();
    }
    if let Some(path) = path {
        object["saved"] = path.to_string_lossy().into();
    }
    object
}

/// A finding with the whole scenario that shows it.
pub fn encode_reproducer(reproducer: &Reproducer, saved: Option<&Path>) -> Json {
    let Reproducer { text, program, minimal, .. } = reproducer;
    let mut object =
        encode_finding(&reproducer.finding, Some(program), &Source::new("", text), saved);
    (object["minimal"], object["scenario"]) = ((*minimal).into(), text.as_str().into());
    object
}
