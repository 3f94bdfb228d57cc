//! A self-contained `.arc` file that reproduces a failure.

use std::io;
use std::path::{Path, PathBuf};

use archeck_arc::{attach_failure, save_failure};
use archeck_scenario::{Program, parse};

use crate::{Finding, Runner, Scenario, Target};

/// A failing program, with its layout, fault, heap policy, verdict and schedule as directives.
#[derive(Clone, Debug)]
pub struct Reproducer {
    /// The whole file.
    pub text: String,
    /// The result of parsing `text`.
    pub program: Program,
    /// The finding from replaying `program`. Its spans are in `text`.
    pub finding: Finding,
    /// Whether nothing more could be removed. If not, minimizing was cut short.
    pub minimal: bool,
}

impl Reproducer {
    /// Combines `program` with the schedule of `finding`, without minimizing or replaying it.
    pub fn unchecked(mut program: Program, finding: &Finding) -> Self {
        attach_failure(&mut program, finding.kind, &finding.schedule, finding.heap);
        Self { text: program.to_string(), program, finding: finding.clone(), minimal: false }
    }

    /// Prints the program with the finding's schedule, reads that back and replays it.
    pub(super) fn replayed(
        target: &dyn Target,
        program: Program,
        finding: &Finding,
        minimal: bool,
    ) -> Option<Self> {
        let Self { text, .. } = Self::unchecked(program, finding);
        let program = parse(&text).ok()?;
        let scenario = Scenario::new(&program).ok()?;
        let outcome =
            Runner::new(target, &scenario).follow(scenario.schedule.as_ref()?, scenario.heap?);
        let finding = outcome.finding().filter(|it| it.kind == finding.kind)?.clone();
        Some(Self { text, program, finding, minimal })
    }

    /// Writes the file into `directory`, which is created if missing, and returns its path.
    ///
    /// The name comes from the content, so saving a failure twice leaves one file. The write is
    /// atomic, and never replaces another file.
    ///
    /// # Errors
    /// If `directory` cannot be written.
    pub fn save(&self, directory: &Path) -> io::Result<PathBuf> {
        save_failure(directory, &self.program, self.finding.kind, &self.text)
    }
}
