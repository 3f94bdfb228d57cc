//! Assertions for your own tests. Each panics with the report that the command line would print.
//!
//! ```
//! use archeck_checker::testing::{assert_conforms, assert_scenario};
//! use archeck_checker::{Builtin, fuzz::Campaign};
//!
//! let report = assert_scenario(&Builtin, "strong o = new Object; weak w = o; thread { use w }");
//! assert!(report.exhaustive);
//!
//! assert_conforms(&Builtin, &Campaign { programs: Some(20), ..Campaign::default() });
//! ```

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::fuzz::{Campaign, Summary};
use crate::report::{self, Account, Source, Style, format_unsupported};
use crate::source::{SourceOptions, compile_file};
use crate::{Builtin, Executable, Options, Report, Scenario, Status, Target, check};

/// The executions that [`assert_scenario`] allows.
const EXECUTIONS: u64 = 50_000;
/// Its time, which only a scenario with very long executions comes near.
const TIME: Duration = Duration::from_secs(60);
/// The programs of a campaign that sets no limit of its own.
const PROGRAMS: u64 = 10_000;

/// Checks the text of an `.arc` file, with up to 50,000 executions. A pass may be sampled:
/// [`Report::exhaustive`] tells.
///
/// # Panics
/// As [`assert_scenario_with`].
#[track_caller]
pub fn assert_scenario(target: &dyn Target, text: &str) -> Report {
    assert_scenario_with(target, &Source::new("scenario", text), &create_default_options())
}

fn create_default_options() -> Options {
    Options { executions: Some(EXECUTIONS), time: TIME, ..Options::default() }
}

/// Checks a scenario. With [`Options::exhaustive`], only a proof passes.
///
/// # Panics
/// If the text has an error, the verdict is not the one that it expects, or the check is
/// inconclusive.
#[track_caller]
pub fn assert_scenario_with(target: &dyn Target, source: &Source, options: &Options) -> Report {
    let style = Style::default();
    let scenario = match Scenario::parse(source.text()) {
        Ok(scenario) => scenario,
        Err(error) => panic!("{}", source.error(&error, style)),
    };
    assert_verdict(target, scenario.as_ref(), source, options)
}

/// Checks a `.m`, `.c` or `.ll` file, or a saved failure of one, with up to 50,000 executions.
///
/// # Panics
/// As [`assert_file_with`].
#[track_caller]
pub fn assert_file(path: impl AsRef<Path>) -> Report {
    assert_file_with(path, &SourceOptions::default(), &create_default_options())
}

/// Checks such a file. With [`Options::exhaustive`], only a proof passes.
///
/// # Panics
/// If the file does not compile, the verdict is not the one that it expects, or the check is
/// inconclusive.
#[track_caller]
pub fn assert_file_with(
    path: impl AsRef<Path>,
    source_options: &SourceOptions,
    options: &Options,
) -> Report {
    match compile_file(path, source_options) {
        Ok((program, source)) => assert_verdict(&Builtin, program.as_ref(), &source, options),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn assert_verdict(
    target: &dyn Target,
    scenario: &Executable,
    source: &Source,
    options: &Options,
) -> Report {
    let (report, style) = (check(target, scenario, options), Style::default());
    if report.status(scenario.expect, options) != Status::Passed {
        let accounts = report.findings.iter().map(|it| Account::new(target, &scenario, source, it));
        let unsupported = report.unsupported.iter().map(|it| format_unsupported(it, source, style));
        let texts = accounts.map(|it| it.text(style)).chain(unsupported);
        let accounts: String = texts.map(|text| "\n".to_owned() + &text).collect();
        let (verdict, coverage) =
            (report::verdict(&report, scenario.expect), report::coverage(&report));
        panic!("{}: {verdict}\n{coverage}\n{accounts}", source.name());
    }
    report
}

/// Holds a runtime against the model on generated programs: 10,000 of them, unless the campaign
/// has a limit.
///
/// # Panics
/// If a program fails, with that program minimized. Also if no program is run, or if an execution
/// is cut short, which usually means that [`Target::restrict`] lets through a feature that the
/// runtime lacks.
#[track_caller]
pub fn assert_conforms(target: &dyn Target, campaign: &Campaign) -> Summary {
    let programs = campaign.programs.or(campaign.time.is_none().then_some(PROGRAMS));
    let campaign =
        Campaign { programs, settings: target.restrict(campaign.settings), ..campaign.clone() };
    let summary = campaign.run(target, &AtomicBool::new(false), &mut |_| {});
    if summary.status() != Status::Passed {
        let reproducers = summary.failures.iter().map(|it| &it.reproducer);
        let texts = reproducers.map(|it| report::failure(target, it, "program", Style::default()));
        let failures: String = texts.map(|text| "\n".to_owned() + &text).collect();
        let [result, extent] = report::campaign(&campaign, &summary);
        panic!("{result}\n{extent}\n{failures}");
    }
    summary
}
