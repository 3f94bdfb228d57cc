//! `archeck fuzz`: runs a campaign, and saves and shows each failure when it is found.

use std::num::NonZeroUsize;
use std::slice;
use std::time::{Duration, Instant};

use archeck_checker::fuzz::{Campaign, Event, Failure, Totals};
use archeck_checker::report::{Account, Chapter, Source, Tone, campaign, failure, format_count};
use archeck_checker::{Scenario, Target};
use serde_json::{Value, json};

use crate::arguments::Fuzz;
use crate::console::{Console, Result, format_progress};
use crate::exit::Exit;
use crate::html::Page;
use crate::output_directory::{OutputDirectory, format_replay_hint};
use crate::{interrupt, json};

/// How long a campaign with no limit of its own runs.
const DEFAULT_TIME: Duration = Duration::from_secs(60);

pub fn run(arguments: &Fuzz, console: &Console) -> Result<Exit> {
    let directory = OutputDirectory::open(&arguments.out)?;
    let mut page = Page::open(arguments.output.html.as_deref(), console)?;
    let target = arguments.subject.load_target(&[], console)?;
    let mut plan = Campaign {
        seed: arguments.work.seed,
        fault: arguments.subject.get_defect(),
        programs: arguments.programs,
        time: arguments.time.or(arguments.programs.is_none().then_some(DEFAULT_TIME)),
        jobs: arguments.work.jobs.unwrap_or(NonZeroUsize::MIN),
        shard: arguments.work.shard,
        keep_going: arguments.keep_going,
        ..Campaign::default()
    };
    plan.settings.layout = arguments.subject.layout;
    plan.settings.features -= arguments.without.iter().copied().collect();
    plan.settings = target.restrict(plan.settings);

    let (start, stop, mut findings) = (Instant::now(), interrupt::install_handler(), Vec::new());
    let summary = plan.run(&*target, &stop, &mut |event| match event {
        Event::Progress(it) => console.show_progress(|| format_totals(it, start, plan.time)),
        Event::Failure(it) => findings.push(save(it, directory, &*target, arguments, console)),
    });

    let exit = Exit::from(summary.status());
    let (totals, interrupted) = (summary.totals, interrupt::is_requested(&stop));
    let [headline, coverage_text] = campaign(&plan, &summary);
    for found in summary.failures.iter().filter(|_| arguments.output.html.is_some()) {
        let source = Source::new("", &found.reproducer.text);
        let scenario = Scenario::new(&found.reproducer.program).expect("it has been run");
        let account = Account::new(&*target, &scenario, &source, &found.reproducer.finding);
        let title = format!("program {} of seed {}", found.index, plan.seed);
        page.chapters.push(Chapter::new(&title, &[], Some(&account)));
    }
    page.chapters.push(Chapter::new(&headline, slice::from_ref(&coverage_text), None));
    let written = page.write();
    if arguments.output.json {
        let fields = json!({
            "findings": findings,
            "executions": totals.executions,
            "programs": totals.programs,
            "failed_programs": totals.failed,
            "cut_short": totals.cut_short,
            "limit": totals.limit.map(|limit| limit.to_string()),
            "seed": plan.seed,
            "interrupted": interrupted,
        });
        console.print(&json::format_line(None, exit, start, fields));
    } else {
        let seconds = start.elapsed().as_secs_f64();
        let ending = if interrupted { "interrupted after" } else { "took" };
        let detail = format!("{ending} {seconds:.1} s");
        console.print(&console.format_verdict(exit, &headline, &[coverage_text, detail]));
    }
    written.map(|()| exit)
}

fn format_totals(totals: &Totals, start: Instant, time: Option<Duration>) -> String {
    let programs = format_count(totals.programs, "program");
    let executions = format_progress(totals.executions, "execution", start, time);
    format!("{programs}, {} failed, {executions}", totals.failed)
}

/// Saves a failure before anything is printed, and prints its program whether or not that worked.
fn save(
    found: &Failure,
    directory: OutputDirectory<'_>,
    target: &dyn Target,
    arguments: &Fuzz,
    console: &Console,
) -> Value {
    let reproducer = &found.reproducer;
    let saved =
        directory.save(|it| reproducer.save(it)).map_err(|error| console.report_error(&error)).ok();
    let name = saved.as_deref().map_or("(not saved)".into(), |path| path.to_string_lossy());
    let style = arguments.output.get_style(console);
    if !found.replayed {
        console.note("this failure did not replay, so the runtime is not deterministic");
    }
    if !arguments.output.json {
        let hint = saved
            .as_deref()
            .map(|path| format_replay_hint(path, &arguments.subject.format_target_options()));
        let hint =
            hint.map_or_else(String::new, |it| format!("\n{}\n", style.paint(Tone::Plain, it)));
        console.print(&format!("{}{hint}\n", failure(target, reproducer, &name, style)));
    }
    let mut object = json::encode_reproducer(reproducer, saved.as_deref());
    object["index"] = found.index.into();
    object
}
