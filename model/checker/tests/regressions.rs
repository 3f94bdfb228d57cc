//! Every failure in `proptest-regressions/`, as a test named after its file.
//!
//! A file with a `fault` must diverge with that defect and not without it. One with none was a real
//! bug, and must diverge no longer.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use archeck_checker::{Builtin, End, Options, Runner, Scenario, Status, check};
use archeck_runtime::Defect;
use archeck_scenario::{FindingKind, Program, parse};
use libtest_mimic::{Arguments, Failed, Trial};

/// The findings of the saved schedule and, as the runtime may have changed, those of a search.
fn list_findings(program: &Program) -> Result<Vec<FindingKind>, Failed> {
    let scenario = Scenario::new(program)?;
    let (schedule, heap) =
        scenario.schedule.as_ref().zip(scenario.heap).ok_or("no schedule or heap")?;
    let saved = Runner::new(&Builtin, &scenario).follow(schedule, heap);
    let options =
        Options { executions: Some(5000), time: Duration::from_secs(600), ..Options::default() };
    let report = check(&Builtin, &scenario, &options);
    let is_inconclusive = report.status(None, &options) == Status::Inconclusive;
    if is_inconclusive || !matches!(saved.end, End::Clean | End::Found(_)) {
        return Err(format!("inconclusive: {:?}, limit {:?}", saved.end, report.limit).into());
    }
    Ok(saved.finding().into_iter().chain(&report.findings).map(|it| it.kind).collect())
}

fn replay_file(path: &Path) -> Result<(), Failed> {
    let mut program = parse(&fs::read_to_string(path)?)?;
    let mut kinds = FindingKind::ALL.into_iter();
    let kind = kinds.find(|&kind| program.directives.expect.contains(kind)).ok_or("no `expect`")?;
    if program.directives.fault.is_some() && !list_findings(&program)?.contains(&kind) {
        return Err(format!("no {kind} with its defect").into());
    }
    program.directives.fault = None;
    if list_findings(&program)?.contains(&kind) {
        return Err(format!("a {kind} with no defect planted").into());
    }
    Ok(())
}

fn check_every_defect_has_a_file(paths: &[PathBuf]) -> Result<(), Failed> {
    let mut missing = Defect::ALL.to_vec();
    missing.retain(|defect| !defect.needs_stale_reads());
    for path in paths {
        let fault = parse(&fs::read_to_string(path)?)?.directives.fault;
        missing.retain(|defect| fault.as_deref() != Some(defect.name()));
    }
    if missing.is_empty() { Ok(()) } else { Err(format!("no file for {missing:?}").into()) }
}

fn main() -> ExitCode {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../proptest-regressions");
    let entries = fs::read_dir(directory).expect("the directory exists");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("it can be listed").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "arc"));
    paths.sort();
    let test = |path: PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Trial::test(name, move || replay_file(&path))
    };
    let mut tests: Vec<_> = paths.iter().cloned().map(test).collect();
    let check_files = move || check_every_defect_has_a_file(&paths);
    tests.push(Trial::test("every_defect_has_a_file", check_files));
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}
