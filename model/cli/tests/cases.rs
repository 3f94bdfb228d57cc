//! Every scenario and program in the catalogue gives the verdict that it expects, as a test of its own name.

use std::fs;
use std::path::Path;
use std::time::Duration;

use archeck_checker::report::{Account, Source, Style, coverage, verdict};
use archeck_checker::source::{SourceOptions, compile_file, skip_without_clang};
use archeck_checker::{Builtin, Executable, Options, Runner, Scenario, Schedule, Status, check};
use archeck_scenario::tree::Heap;
use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

/// The search is capped by work, so that no verdict depends on the machine's speed.
const MAX_EXECUTIONS: u64 = 5_000;
/// A scenario with a long execution gets fewer of them: this many steps in all.
const MAX_STEPS: u64 = 2_000_000;
/// The cap for a compiled program that expects no finding, whose steps cost more.
const MAX_CLEAN_PROGRAM_EXECUTIONS: u64 = 1_250;

fn main() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let entries = WalkDir::new(&directory).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("the catalogue is readable").into_path());
    let lacks_clang = skip_without_clang();
    let trials = paths.filter(|path| path.is_file()).map(|path| {
        let name = path.strip_prefix(&directory).expect("it is inside").display().to_string();
        let is_ignored = lacks_clang && name.ends_with(".m");
        let verify = if name.ends_with(".arc") { verify_scenario } else { verify_program };
        Trial::test(name, move || verify(&path)).with_ignored_flag(is_ignored)
    });
    let trials: Vec<_> = trials.collect();
    assert!(!trials.is_empty(), "the catalogue is empty");
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn verify_scenario(path: &Path) -> Result<(), Failed> {
    let source = Source::new(path.to_string_lossy(), fs::read_to_string(path)?);
    let scenario = Scenario::parse(source.text());
    let scenario = scenario.map_err(|error| source.error(&error, Style::default()))?;
    verify_verdict(scenario.as_ref(), &source).map(drop)
}

/// Also requires the report to quote each line that ends in `// fault`, with its number.
fn verify_program(path: &Path) -> Result<(), Failed> {
    let (program, source) = compile_file(path, &SourceOptions::default())?;
    let report = verify_verdict(program.as_ref(), &source)?;
    let text = fs::read_to_string(path.with_extension("m"))?;
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("// fault")) {
        let is_quotation = |row: &str| {
            let mut words = row.split_whitespace().skip_while(|&word| word == "line");
            words.next() == Some(&number.to_string()) && row.contains(line.trim())
        };
        if !report.lines().any(is_quotation) {
            return Err(format!("the report does not quote line {number}:\n{report}").into());
        }
    }
    Ok(())
}

/// Checks the verdict, and that each finding replays. Returns the findings' reports.
fn verify_verdict(program: &Executable, source: &Source) -> Result<String, Failed> {
    let runner = Runner::new(&Builtin, program);
    let first = runner.follow(&Schedule::default(), Heap::Quarantine);
    let is_clean_program = program.source.is_some() && program.expect.is_clean();
    let max_executions =
        if is_clean_program { MAX_CLEAN_PROGRAM_EXECUTIONS } else { MAX_EXECUTIONS };
    let executions = Some(max_executions.min(MAX_STEPS / first.steps.max(1)));
    let options = Options { executions, time: Duration::from_secs(3600), ..Options::default() };
    let report = check(&Builtin, program, &options);
    // Rendering every finding shows that no report panics.
    let accounts = report.findings.iter().map(|it| Account::new(&Builtin, program, source, it));
    let accounts: String = accounts.map(|account| account.text(Style::default())).collect();
    if report.status(program.expect, &options) != Status::Passed {
        let verdict = verdict(&report, program.expect);
        return Err(format!("{verdict}\n{}\n{accounts}", coverage(&report)).into());
    }
    for finding in &report.findings {
        let replay = runner.replay(&finding.schedule, finding.heap);
        if !replay.fits || replay.outcome.finding().is_none_or(|it| it.kind != finding.kind) {
            return Err(format!("the {} does not replay\n{accounts}", finding.kind).into());
        }
    }
    Ok(accounts)
}
