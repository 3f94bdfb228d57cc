//! Human-readable findings, coverage and errors, and the results of fuzz campaigns.
//!
//! ```
//! use archeck_checker::report::{Account, Source, Style};
//! use archeck_checker::{Builtin, Options, Scenario, check};
//!
//! let source = Source::new("twice.arc", "manual o = new Object\nrelease o\nrelease o");
//! let scenario = Scenario::parse(source.text())?;
//! let report = check(&Builtin, &scenario, &Options::default());
//! let account = Account::new(&Builtin, &scenario, &source, &report.findings[0]);
//! assert!(account.text(Style::default()).contains("twice.arc:3:1"));
//! # Ok::<(), archeck_scenario::Error>(())
//! ```

pub use archeck_report::*;
use archeck_runtime::Mark;

use crate::fuzz::{Campaign, Summary};
use crate::minimize::Reproducer;
use crate::{Scenario, Target};

/// A failing program in full, and then its finding. `name` is the file that it is saved as.
pub fn failure(target: &dyn Target, reproducer: &Reproducer, name: &str, style: Style) -> String {
    let Reproducer { text, program, finding, minimal } = reproducer;
    let size = format_count(program.statements() as u64, "statement");
    let title =
        format!("A failing program ({size}, {})", if *minimal { "minimal" } else { "not minimal" });
    let source = Source::new(name, text);
    let account = Scenario::new(program).map_or_else(
        |error| source.error(&error, style),
        |scenario| Account::new(target, &scenario, &source, finding).text(style),
    );
    format!("{}\n{account}", format_listing(&title, text, style))
}

/// A program under a title, indented so that it can be copied into a file as it is.
pub fn format_listing(title: &str, program: &str, style: Style) -> String {
    let lines = program.lines().map(|line| format!("  {}", style.paint(Tone::Plain, line)));
    lines.fold(style.paint(Tone::Bold, title) + "\n", |text, line| text + line.trim_end() + "\n")
}

/// A campaign's result, and then its coverage.
pub fn campaign(campaign: &Campaign, summary: &Summary) -> [String; 2] {
    let totals = &summary.totals;
    let programs = format_count(totals.programs, "program");
    let mut result = match summary.failures.len() as u64 {
        0 if totals.programs == 0 => "no program was run, so nothing was checked".to_owned(),
        0 => format!("no divergence in {programs}"),
        distinct if campaign.keep_going => {
            let failures = format_count(distinct, "distinct failure");
            format!("{failures} from {} of {programs}", totals.failed)
        }
        _ => format!("stopped at a failure, after {programs}"),
    };
    if let Some(limit) = totals.limit {
        let executions = format_count(totals.cut_short, "execution");
        result += &format!("; {executions} cut short, the first because {limit}");
    }
    let layout = campaign.settings.layout.map_or_else(String::new, |it| format!(" on {it}"));
    let executions = format_count(totals.executions, "execution");
    let mut coverage =
        format!("sampled, not exhausted: {executions}{layout}, from seed {}", campaign.seed);
    if campaign.shard.count > 1 {
        coverage += &format!(", shard {}/{}", campaign.shard.index, campaign.shard.count);
    }
    // Only the built-in runtime marks its paths.
    let reached = Mark::ALL.iter().filter(|&&mark| totals.marks.contains(mark)).count();
    if reached > 0 {
        coverage += &format!("; reached {reached} of {} rare paths", Mark::ALL.len());
    }
    [result, coverage]
}
