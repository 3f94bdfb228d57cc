//! `archeck replay` and `archeck minimize`, which both start by making a saved failure fail again.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use archeck_checker::fuzz::Trial;
use archeck_checker::minimize::{Reproducer, minimize};
use archeck_checker::report::{Account, Source, coverage, format_count, format_listing};
use archeck_checker::{Budget, End, Finding, Options, Report, Runner, Target, check_with_progress};
use archeck_scenario::tree::Heap;
use archeck_scenario::{FindingKind, Program};
use serde_json::json;

use crate::arguments::{Minimize, Replay, Saved};
use crate::console::{CliError, Console, Result, format_progress};
use crate::exit::Exit;
use crate::html::Page;
use crate::input::{Contents, LoadedProgram, LoadedScenario, Reader, format_name};
use crate::output_directory::{OutputDirectory, format_replay_hint, format_replay_options};
use crate::rendering::Rendering;
use crate::{interrupt, json};

/// A search is capped by work, so that its report is the same in every process.
const MAX_EXECUTIONS: u64 = 200_000;

/// A saved failure, run again.
struct Rerun {
    loaded: LoadedScenario,
    is_artifact: bool,
    /// Notes for the user on how `report` was produced.
    notes: Vec<String>,
    report: Report,
    /// Whether the saved schedule itself gave the report.
    followed: bool,
}

/// A minimized failure.
struct Minimized {
    /// The file that replays it.
    text: String,
    /// Its size before and after, in words.
    sizes: String,
    preemptions: u32,
    is_minimal: bool,
    json: serde_json::Value,
    /// The result of saving it, if `--out` was given.
    path: Result<Option<PathBuf>>,
}

pub fn run_replay(arguments: &Replay, console: &Console) -> Result<Exit> {
    let work = |start| replay_failure(arguments, console, start);
    with_json_errors(&arguments.saved, arguments.output.json, console, work)
}

pub fn run_minimize(arguments: &Minimize, console: &Console) -> Result<Exit> {
    let work = |start| minimize_failure(arguments, console, start);
    with_json_errors(&arguments.saved, arguments.json, console, work)
}

/// Prints an error from `work` as JSON if `json` is set. `work` must not fail after printing JSON.
fn with_json_errors(
    saved: &Saved,
    json: bool,
    console: &Console,
    work: impl FnOnce(Instant) -> Result<Exit>,
) -> Result<Exit> {
    let start = Instant::now();
    work(start).inspect_err(|error| {
        if json {
            let fields = json::encode_error(error);
            console.print(&json::format_line(Some(&saved.file), Exit::BadInput, start, fields));
        }
    })
}

fn replay_failure(arguments: &Replay, console: &Console, start: Instant) -> Result<Exit> {
    let saved = &arguments.saved;
    let mut page = Page::open(arguments.output.html.as_deref(), console)?;
    let target = saved.subject.load_target(std::slice::from_ref(&saved.file), console)?;
    let rerun = Rerun::new(saved, &*target, console)?;
    let (source, report) = (&rerun.loaded.source, &rerun.report);
    let exit = match rerun.get_finding() {
        Some(_) => Exit::Failed,
        None if report.exhaustive => Exit::Passed,
        None => Exit::Inconclusive,
    };
    let findings = rerun.get_finding().map_or(&[][..], std::slice::from_ref);
    let rendering = Rendering::new(&*target, &rerun.loaded, report, findings);
    let outcome = match (rerun.get_finding(), exit) {
        (Some(finding), _) => finding.kind.name(),
        (None, Exit::Passed) => "clean",
        (None, _) => "no finding in the schedules tried",
    };
    let headline =
        format!("{}: {outcome}", format_name(&saved.file, rerun.loaded.program.get_test_name()));
    let coverage_text =
        if rerun.followed { "followed the saved schedule".into() } else { coverage(report) };
    let details = [&rerun.notes[..], &[coverage_text]].concat();
    if arguments.output.html.is_some() {
        page.chapters = rendering.create_chapters(&headline, &details);
    }
    let status = page.write().map_or_else(|error| console.report_error(&error), |()| exit);
    if arguments.output.json {
        let mut fields = rendering.encode_report(&[]);
        (fields["followed"], fields["notes"]) = (rerun.followed.into(), json!(rerun.notes));
        console.print(&json::format_line(Some(&saved.file), status, start, fields));
    } else {
        let style = arguments.output.get_style(console);
        let mut text = console.format_verdict(exit, &headline, &details);
        if rerun.is_artifact {
            text +=
                &format!("\n{}", format_listing("The artifact's program", source.text(), style));
        }
        text.extend(rendering.get_accounts().iter().map(|it| format!("\n{}", it.text(style))));
        text += &rendering.format_appendix(arguments.show_output, style);
        console.print(&text);
    }
    Ok(status)
}

fn minimize_failure(arguments: &Minimize, console: &Console, start: Instant) -> Result<Exit> {
    let saved = &arguments.saved;
    let directory = arguments.out.as_deref().map(OutputDirectory::open).transpose()?;
    let target = saved.subject.load_target(std::slice::from_ref(&saved.file), console)?;
    let rerun = Rerun::new(saved, &*target, console)?;
    rerun.notes.iter().for_each(|note| console.note(note));
    let reject = |reason| CliError::at(&saved.file, format!("nothing to minimize: {reason}"));
    let no_finding = || reject(format!("no finding ({})", coverage(&rerun.report)));
    let finding = rerun.get_finding().ok_or_else(no_finding)?;
    let smallest = match &rerun.loaded.program {
        LoadedProgram::Arc(program) => minimize(&*target, program, finding, saved.time)
            .map(|reproducer| Minimized::from_reproducer(&reproducer, program, directory))
            .ok_or_else(|| reject(format!("its {} does not replay", finding.kind)))?,
        LoadedProgram::Compiled(program) => {
            let budget = Budget::from_timeout(saved.time);
            let simplest = Runner::new(&*target, program).simplify(finding, &budget);
            let path = directory.map(|it| it.save(|path| program.save_failure(path, &simplest)));
            let (path, source) = (path.transpose(), &rerun.loaded.source);
            let account = Account::new(&*target, program, source, &simplest);
            let (text, is_minimal) = (program.format_failure(&simplest), !budget.is_exhausted());
            let mut json = json::encode_account(&account, source, get_saved_path(&path));
            (json["minimal"], json["scenario"]) = (is_minimal.into(), text.as_str().into());
            let old_size = format_count(finding.schedule.decisions.len() as u64, "decision");
            let sizes = format!("from {old_size} to {}", simplest.schedule.decisions.len());
            Minimized { text, sizes, preemptions: simplest.preemptions, is_minimal, json, path }
        }
    };
    if arguments.json {
        let fields = json!({ "findings": [smallest.json], "executions": rerun.report.executions });
        let fields = json::add_test_name(fields, rerun.loaded.program.get_test_name());
        console.print(&json::format_line(Some(&saved.file), Exit::Passed, start, fields));
    } else {
        console.print_program(&smallest.text);
        let preemptions = format_count(smallest.preemptions.into(), "preemption");
        let hint =
            if smallest.is_minimal { "nothing more can go" } else { "more --time may remove more" };
        console.note(&format!("{}: {}, with {preemptions}; {hint}", finding.kind, smallest.sizes));
        let options = format_replay_options(&rerun.loaded.program, &saved.subject);
        get_saved_path(&smallest.path)
            .inspect(|it| console.note(&format_replay_hint(it, &options)));
    }
    Ok(smallest.path.map_or_else(|error| console.report_error(&error), |_| Exit::Passed))
}

fn get_saved_path(result: &Result<Option<PathBuf>>) -> Option<&Path> {
    result.as_ref().ok()?.as_deref()
}

impl Minimized {
    fn from_reproducer(
        reproducer: &Reproducer,
        original: &Program,
        directory: Option<OutputDirectory<'_>>,
    ) -> Self {
        let path = directory.map(|it| it.save(|path| reproducer.save(path))).transpose();
        let old_size = format_count(original.statements() as u64, "statement");
        Self {
            text: reproducer.text.clone(),
            sizes: format!("from {old_size} to {}", reproducer.program.statements()),
            preemptions: reproducer.finding.preemptions,
            is_minimal: reproducer.minimal,
            json: json::encode_reproducer(reproducer, get_saved_path(&path)),
            path,
        }
    }
}

impl Rerun {
    fn new(saved: &Saved, target: &dyn Target, console: &Console) -> Result<Self> {
        let reader = Reader::new(&saved.subject, &saved.compilation)?;
        let (loaded, is_artifact) = match reader.open_contents(&saved.file)? {
            Contents::Scenario(loaded) => (*loaded, false),
            Contents::Artifact(bytes) => {
                let file = saved.file.display();
                console.note(&format!("reading {file} as a libFuzzer artifact, not as a scenario"));
                (decode_artifact(&bytes, saved, target)?, true)
            }
        };
        let (notes, report) = (loaded.program.get_changes().to_vec(), Report::default());
        let mut rerun = Self { loaded, is_artifact, notes, report, followed: false };
        let stop = Some(interrupt::install_handler());
        rerun.follow_schedule(target, Budget { deadline: None, stop: stop.clone() });
        if !rerun.followed {
            let (executions, time) = (Some(MAX_EXECUTIONS), saved.time);
            let options =
                Options { executions, time, seed: saved.seed, stop, ..Options::default() };
            let (start, before) = (Instant::now(), std::mem::take(&mut rerun.report.findings));
            rerun.report =
                check_with_progress(target, &rerun.loaded.scenario, &options, &mut |done| {
                    console.show_progress(|| format_progress(done, "execution", start, Some(time)));
                });
            rerun.report.findings.extend(before);
        }
        Ok(rerun)
    }

    /// Tries the saved schedule, and notes why that is not enough if it is not.
    fn follow_schedule(&mut self, target: &dyn Target, budget: Budget) {
        let scenario = &self.loaded.scenario;
        let Some(schedule) = &scenario.schedule else {
            let reason = match self.is_artifact {
                true => "the artifact does not fail",
                false => "no schedule is saved",
            };
            return self.notes.push(format!("{reason}, so the program's schedules were searched"));
        };
        let runner = Runner::new(target, scenario);
        runner.limit(budget);
        let replay = runner.replay(schedule, scenario.heap.unwrap_or(Heap::Quarantine));
        let reason = match replay.outcome.end {
            End::CutShort(limit) => format!("was cut short because {limit}"),
            End::Abandoned => "was interrupted".to_owned(),
            _ if !replay.fits => "no longer fits the program and the runtime".to_owned(),
            End::Clean => "still fits, but no longer fails".to_owned(),
            End::Found(finding) => {
                let (kind, expected) = (finding.kind, scenario.expect);
                self.report.findings.push(*finding);
                (self.report.executions, self.report.stopped_at_finding) = (1, true);
                if expected.is_clean() || expected.contains(kind) {
                    self.followed = true;
                    return;
                }
                format!("now ends in {kind}, not {expected}")
            }
        };
        let note = format!("the saved schedule {reason}, so the schedules were searched again");
        self.notes.push(note);
    }

    /// The finding that matters most: the runtime's, the expected one, or else any before a leak.
    fn get_finding(&self) -> Option<&Finding> {
        self.report.findings.iter().min_by_key(|finding| {
            let kind = finding.kind;
            let unexpected = !self.loaded.scenario.expect.contains(kind);
            (kind != FindingKind::Divergence, unexpected, kind == FindingKind::Leak)
        })
    }
}

/// The program that `bytes` encodes, with the schedule that fails if one does.
fn decode_artifact(bytes: &[u8], saved: &Saved, target: &dyn Target) -> Result<LoadedScenario> {
    let mut trial = Trial::decode(bytes);
    saved.subject.apply(&mut Arc::make_mut(&mut trial.program).directives);
    let failure = trial.run(target).failure;
    let failing = failure.map(|finding| Reproducer::unchecked((*trial.program).clone(), &finding));
    let text = failing.map_or_else(|| trial.program.to_string(), |reproducer| reproducer.text);
    LoadedScenario::new(Source::new(saved.file.to_string_lossy(), text), &saved.subject)
}
