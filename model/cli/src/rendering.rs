//! The parts of a file's result that `check` and `replay` both write.

use std::cell::OnceCell;
use std::path::PathBuf;

use archeck_checker::report::{Account, Chapter, Style, format_listing, format_unsupported};
use archeck_checker::{Finding, Output, Report, Runner, Target};
use serde_json::Value as Json;

use crate::input::LoadedScenario;
use crate::json;

pub struct Rendering<'a> {
    target: &'a dyn Target,
    pub loaded: &'a LoadedScenario,
    pub report: &'a Report,
    /// The findings to show.
    findings: &'a [Finding],
    /// Each costs a traced execution, so they are created on first use.
    accounts: OnceCell<Vec<Account<'a>>>,
}

impl<'a> Rendering<'a> {
    pub fn new(
        target: &'a dyn Target,
        loaded: &'a LoadedScenario,
        report: &'a Report,
        findings: &'a [Finding],
    ) -> Self {
        Self { target, loaded, report, findings, accounts: OnceCell::new() }
    }

    pub fn get_accounts(&self) -> &[Account<'a>] {
        let LoadedScenario { source, scenario, .. } = self.loaded;
        let create_account = |finding| Account::new(self.target, scenario, source, finding);
        self.accounts.get_or_init(|| self.findings.iter().map(create_account).collect())
    }

    /// What a compiled program printed in the first failing execution, or else in the first one.
    fn get_output(&self) -> &Output {
        let accounts =
            if self.loaded.program.as_arc().is_none() { self.get_accounts() } else { &[] };
        accounts.first().map_or(&self.report.output, Account::get_output)
    }

    /// A note if a compiled program cannot follow its saved schedule.
    pub fn describe_stale_schedule(&self) -> Option<String> {
        let LoadedScenario { program, scenario, .. } = self.loaded;
        let schedule = scenario.schedule.as_ref().filter(|_| program.as_arc().is_none())?;
        let runner = Runner::new(self.target, scenario);
        let note =
            "the saved schedule no longer fits the program, so the schedules were searched again";
        (!runner.replay(schedule, scenario.heap.unwrap_or_default()).fits).then(|| note.to_owned())
    }

    /// What follows the findings: the unsupported call, and the program's output if `shows_output`.
    pub fn format_appendix(&self, shows_output: bool, style: Style) -> String {
        let unsupported = self.report.unsupported.iter();
        let mut parts = Vec::from_iter(
            unsupported.map(|it| format_unsupported(it, &self.loaded.source, style)),
        );
        if shows_output {
            let Output { standard, error } = self.get_output();
            for (title, bytes) in [("Standard output", standard), ("Standard error", error)] {
                let text = String::from_utf8_lossy(bytes);
                parts.extend((!text.is_empty()).then(|| format_listing(title, &text, style)));
            }
        }
        parts.iter().map(|part| format!("\n{part}")).collect()
    }

    /// A chapter for each finding, or one for the verdict alone.
    pub fn create_chapters(&self, headline: &str, details: &[String]) -> Vec<Chapter> {
        match self.get_accounts() {
            [] => vec![Chapter::new(headline, details, None)],
            accounts => {
                accounts.iter().map(|it| Chapter::new(headline, details, Some(it))).collect()
            }
        }
    }

    /// `saved` has the file that each finding was saved in, if any.
    pub fn encode_report(&self, saved: &[Option<PathBuf>]) -> Json {
        let LoadedScenario { source, program, .. } = self.loaded;
        let findings = self.findings.iter().enumerate().map(|(index, finding)| {
            let path = saved.get(index).and_then(Option::as_deref);
            match program.as_arc() {
                None => json::encode_account(&self.get_accounts()[index], source, path),
                program => json::encode_finding(finding, program, source, path),
            }
        });
        json::encode_report(self.report, self.loaded, findings.collect(), self.get_output())
    }
}
