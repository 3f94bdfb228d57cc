//! `archeck check`: explores files and tests, several at a time, and reports them in order.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use archeck_checker::fuzz::Shard;
use archeck_checker::minimize::{Reproducer, minimize};
use archeck_checker::report::{self, Chapter, format_count, format_race_notes};
use archeck_checker::source::Test;
use archeck_checker::{Finding, Options, Target, check_with_progress};

use crate::arguments::Check;
use crate::console::{CliError, Console, Result, format_progress};
use crate::exit::Exit;
use crate::html::Page;
use crate::input::{
    Entry, EntryKind, LoadedProgram, LoadedScenario, Reader, collect_entries, format_name,
};
use crate::output_directory::{OutputDirectory, format_replay_hint, format_replay_options};
use crate::rendering::Rendering;
use crate::suites::expand_suites;
use crate::totals::{Tally, format_totals};
use crate::{interrupt, json};

/// The default search time for a test, with which 70 tests take under a minute on two cores.
const TEST_TIME: Duration = Duration::from_secs(1);
/// About 40 MB for each search of a test. Each of its passes has two.
const TEST_CACHE_STATES: usize = 1 << 20;

struct Checker<'a> {
    arguments: &'a Check,
    console: &'a Console,
    target: &'a dyn Target,
    reader: Reader<'a>,
    options: Options,
    directory: Option<OutputDirectory<'a>>,
    /// How many tests have been compiled, and how many of those have been begun.
    test_count: usize,
    started_count: AtomicUsize,
}

/// The result of checking one file or test.
struct CheckResult {
    tally: Tally,
    text: String,
    errors: Vec<CliError>,
    chapters: Vec<Chapter>,
}

pub fn run(arguments: &Check, console: &Console) -> Result<Exit> {
    let directory = arguments.out.as_deref().map(OutputDirectory::open).transpose()?;
    let mut page = Page::open(arguments.output.html.as_deref(), console)?;
    let target = arguments.subject.load_target(&arguments.paths, console)?;
    let reader = Reader::new(&arguments.subject, &arguments.compilation)?;
    let Shard { index, count } = arguments.work.shard;
    let mut entries = list_entries(arguments, &reader, console)?;
    let has_tests = entries.iter().any(|entry| entry.get_test_name().is_some());
    // Every shard reports an invalid path, so that none passes for lack of files.
    let mut owners = (1..=count).cycle();
    entries.retain(|entry| entry.is_error() || owners.next() == Some(index));
    let core_count = thread::available_parallelism().ok().filter(|_| has_tests);
    let jobs = arguments.work.jobs.or(core_count).map_or(1, NonZeroUsize::get);
    let workers = jobs.min(entries.len()).max(1);
    let stop = interrupt::install_handler();
    let options = Options {
        seed: arguments.work.seed,
        all: arguments.all,
        exhaustive: arguments.exhaustive,
        jobs: jobs / workers,
        stop: Some(stop.clone()),
        ..Options::default()
    };

    let is_compiled_test =
        |it: &&Entry| matches!(&it.kind, EntryKind::Test(it) if it.program.is_ok());
    let (test_count, started_count) = (entries.iter().filter(is_compiled_test).count(), 0.into());
    let checker = Checker {
        arguments,
        console,
        target: &*target,
        reader,
        options,
        directory,
        test_count,
        started_count,
    };
    let mut tallies = Vec::new();
    let check = |entry: &Entry| (!interrupt::is_requested(&stop)).then(|| checker.check(entry));
    map_in_order(&entries, workers, check, |result| {
        result.errors.iter().for_each(|error| _ = console.report_error(error));
        console.print(&result.text);
        tallies.push(result.tally);
        page.chapters.extend(result.chapters);
    });
    let skipped = entries.len() - tallies.len();
    let noun = match entries.iter().any(|entry| entry.get_test_name().is_none()) {
        _ if !has_tests => "file",
        true => "result",
        false => "test",
    };
    if entries.len() != 1 && !arguments.output.json {
        console.print(&format_totals(&tallies, noun));
    }
    if interrupt::is_requested(&stop) {
        let remainder = format_count(skipped as u64, noun);
        console.note(&format!("interrupted, with {remainder} not begun"));
    }
    tallies.extend((skipped > 0).then(|| Exit::Inconclusive.into()));
    if entries.is_empty() {
        console.note(&format!("shard {index}/{count} has no {noun}s, so nothing was checked"));
    }
    page.write()?;
    Ok(tallies.iter().map(|it| it.exit).max().unwrap_or(Exit::Inconclusive))
}

/// The files and tests that `--filter` selects, and every error.
fn list_entries(arguments: &Check, reader: &Reader, console: &Console) -> Result<Vec<Entry>> {
    let Check { paths, filter, output, .. } = arguments;
    let entries = collect_entries(paths, &reader.loader);
    let mut entries = expand_suites(entries, paths, &reader.loader, console, output.verbose);
    if let Some(text) = filter {
        // Xcode writes a test's name as `Class/method`.
        let forms = [text.clone(), text.replace('/', " ")];
        entries.retain(|entry| {
            entry.is_error() || forms.iter().any(|it| entry.format_name().contains(it))
        });
        if entries.is_empty() {
            return Err(CliError::Plain(format!("no test or file has `{text}` in its name")));
        }
    }
    Ok(entries)
}

/// Runs `work` on `items` in parallel until it returns `None`, and calls `consume` in item order.
fn map_in_order<T: Sync, R: Send>(
    items: &[T],
    workers: usize,
    work: impl Fn(&T) -> Option<R> + Sync,
    mut consume: impl FnMut(R),
) {
    if workers == 1 {
        return items.iter().map_while(work).for_each(consume);
    }
    // Relaxed is enough: the channel synchronizes the results.
    let next = AtomicUsize::new(0);
    let job = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        Some((index, work(items.get(index)?)?))
    };
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, workers) {
            scope.spawn(move || std::iter::from_fn(job).try_for_each(|it| sender.send(it).ok()));
        }
        let (mut pending, mut next_index) = (BTreeMap::new(), 0);
        for (index, result) in results {
            pending.insert(index, result);
            while let Some(result) = pending.remove(&next_index) {
                consume(result);
                next_index += 1;
            }
        }
        pending.into_values().for_each(consume);
    });
}

impl Checker<'_> {
    fn check(&self, entry: &Entry) -> CheckResult {
        let (start, name) = (Instant::now(), entry.format_name());
        let line = |exit, fields| json::format_line(Some(&entry.path), exit, start, fields);
        let loaded = match &entry.kind {
            EntryKind::Error(error) => Err(error.clone()),
            EntryKind::File => self.reader.open_scenario(&entry.path),
            EntryKind::Test(Test { program: Ok(program), .. }) => {
                self.reader.compile(&entry.path, |_| Ok(program.clone()))
            }
            EntryKind::Test(Test { program: Err(reason), .. }) => {
                return self.describe_omitted_test(entry, reason, start);
            }
        };
        let loaded = match loaded {
            Ok(loaded) => loaded,
            Err(error) => {
                let json = self.arguments.output.json;
                let text = json.then(|| line(Exit::BadInput, json::encode_error(&error)));
                let (text, errors) = (text.unwrap_or_default(), vec![error]);
                let chapters = vec![Chapter::new(&format!("{name}: refused"), &[], None)];
                return CheckResult { tally: Exit::BadInput.into(), text, errors, chapters };
            }
        };
        let (scenario, options) = (&loaded.scenario, self.create_options(entry));
        let mut prefix = name.clone();
        if entry.get_test_name().is_some() {
            let number = self.started_count.fetch_add(1, Ordering::Relaxed) + 1;
            prefix = format!("[{number}/{}] {name}", self.test_count);
            self.console.show_progress(|| prefix.clone());
        }
        let mut on_progress = |count| {
            let progress = || format_progress(count, "execution", start, Some(options.time));
            self.console.show_progress(|| format!("{prefix}: {}", progress()));
        };
        let report = check_with_progress(self.target, scenario, &options, &mut on_progress);
        let exit = Exit::from(report.status(scenario.expect, &options));
        let mut errors = Vec::new();
        let save = |finding| self.save(&loaded, finding).map_err(|it| errors.push(it)).ok()?;
        let saved: Vec<_> = report.findings.iter().map(save).collect();
        let rendering = Rendering::new(self.target, &loaded, &report, &report.findings);
        let (mut text, chapters) = self.describe(&rendering, exit, entry.is_explicit, &saved);
        if self.arguments.output.json {
            text = line(exit, rendering.encode_report(&saved));
        }
        let exit = if errors.is_empty() { exit } else { Exit::BadInput };
        let missing = report.unsupported.as_ref().map(|it| it.name.clone());
        let tally =
            Tally { exit, is_skipped: exit == Exit::Passed && report.is_skipped(), missing };
        CheckResult { tally, text, errors, chapters }
    }

    fn create_options(&self, entry: &Entry) -> Options {
        let mut options = self.options.clone();
        if entry.get_test_name().is_some() {
            (options.time, options.cache_states) = (TEST_TIME, TEST_CACHE_STATES);
        }
        Options { time: self.arguments.time.unwrap_or(options.time), ..options }
    }

    fn describe_omitted_test(&self, entry: &Entry, reason: &str, start: Instant) -> CheckResult {
        let (exit, details) = (Exit::Inconclusive, [reason.to_owned()]);
        let headline =
            format!("{}: no verdict, because its file does not compile", entry.format_name());
        let fields = json::encode_omitted_test(entry.get_test_name(), reason);
        CheckResult {
            tally: Tally { missing: Some(reason.to_owned()), ..exit.into() },
            text: match self.arguments.output.json {
                true => json::format_line(Some(&entry.path), exit, start, fields),
                false => self.console.format_verdict(exit, &headline, &details),
            },
            errors: Vec::new(),
            chapters: vec![Chapter::new(&headline, &details, None)],
        }
    }

    /// Saves the unminimized program with the schedule of `finding`, if `--out` was given.
    fn save(&self, loaded: &LoadedScenario, finding: &Finding) -> Result<Option<PathBuf>> {
        let Some(directory) = self.directory else { return Ok(None) };
        let saved = directory.save(|path| match &loaded.program {
            LoadedProgram::Compiled(program) => program.save_failure(path, finding),
            LoadedProgram::Arc(program) => minimize(self.target, program, finding, Duration::ZERO)
                .unwrap_or_else(|| Reproducer::unchecked((**program).clone(), finding))
                .save(path),
        });
        saved.map(Some)
    }

    /// A passing file that was found in a directory gets only its verdict, coverage and notes.
    fn describe(
        &self,
        rendering: &Rendering<'_>,
        exit: Exit,
        is_explicit: bool,
        saved: &[Option<PathBuf>],
    ) -> (String, Vec<Chapter>) {
        let Check { output, subject, show_output, .. } = self.arguments;
        let (loaded, report) = (rendering.loaded, rendering.report);
        let is_detailed = !output.json && (is_explicit || output.verbose || exit != Exit::Passed);
        let mut details = loaded.program.get_changes().to_vec();
        details.extend(rendering.describe_stale_schedule());
        details.push(report::coverage(report));
        if report.findings.is_empty() {
            details.extend(format_race_notes(report, &loaded.source));
        }
        let options = format_replay_options(&loaded.program, subject);
        details.extend(saved.iter().flatten().map(|path| format_replay_hint(path, &options)));
        let verdict = report::verdict(report, loaded.scenario.expect);
        let headline = format!(
            "{}: {verdict}",
            format_name(loaded.source.name().as_ref(), loaded.program.get_test_name())
        );
        let mut text = self.console.format_verdict(exit, &headline, &details);
        let style = output.get_style(self.console);
        if is_detailed {
            let accounts = rendering.get_accounts().iter();
            text.extend(accounts.map(|account| format!("\n{}\n", account.text(style))));
        }
        let appendix = rendering.format_appendix(*show_output, style);
        text.extend((!appendix.is_empty()).then(|| appendix + "\n"));
        let chapters = output.html.as_ref().map(|_| rendering.create_chapters(&headline, &details));
        (text, chapters.unwrap_or_default())
    }
}
