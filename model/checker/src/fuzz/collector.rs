//! Takes the jobs' results in the order of their programs, and tells failures apart.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use archeck_scenario::{FindingKind, Program};
use rustc_hash::FxHashSet;

use super::{Campaign, Event, Failure, Summary, Totals, TrialResult};
use crate::minimize::{Reproducer, minimize_with};
use crate::{Finding, Target};

/// The results of consecutive programs.
#[derive(Default)]
pub(super) struct Batch {
    pub totals: Totals,
    findings: Vec<(u64, Finding)>,
}

impl Batch {
    /// Returns whether the program at `index` failed.
    pub(super) fn add(&mut self, index: u64, result: TrialResult) -> bool {
        let TrialResult { failure, executions, cut_short, limit, marks } = result;
        let failed = u64::from(failure.is_some());
        self.totals.add(Totals { programs: 1, executions, cut_short, limit, failed, marks });
        self.findings.extend(failure.map(|finding| (index, finding)));
        failed > 0
    }
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.programs += other.programs;
        self.executions += other.executions;
        self.cut_short += other.cut_short;
        self.limit = self.limit.or(other.limit);
        self.failed += other.failed;
        self.marks |= other.marks;
    }
}

pub(super) struct BatchCollector<'a> {
    campaign: &'a Campaign,
    target: &'a dyn Target,
    deadline: Option<Instant>,
    report: &'a mut (dyn FnMut(Event<'_>) + Send),
    /// The number of the batch that is to be added next.
    next_batch: u64,
    queued_batches: BTreeMap<u64, Batch>,
    signatures: FxHashSet<String>,
    pub summary: Summary,
}

impl<'a> BatchCollector<'a> {
    pub(super) fn new(
        campaign: &'a Campaign,
        target: &'a dyn Target,
        deadline: Option<Instant>,
        report: &'a mut (dyn FnMut(Event<'_>) + Send),
    ) -> Self {
        let (next_batch, queued_batches, signatures, summary) = Default::default();
        Self { campaign, target, deadline, report, next_batch, queued_batches, signatures, summary }
    }

    pub(super) fn add_batch(&mut self, number: u64, batch: Batch) {
        self.queued_batches.insert(number, batch);
        while let Some(batch) = self.queued_batches.remove(&self.next_batch) {
            self.next_batch += 1;
            if self.campaign.keep_going || self.summary.totals.failed == 0 {
                self.summary.totals.add(batch.totals);
                (self.report)(Event::Progress(&self.summary.totals));
                for (index, finding) in &batch.findings {
                    self.process_finding(*index, finding);
                }
            }
        }
    }

    fn process_finding(&mut self, index: u64, finding: &Finding) {
        let signature = get_failure_signature(finding);
        if !self.signatures.insert(signature.clone()) {
            return;
        }
        // Among several failures, a rare one must not shrink into a common one.
        let is_same = |other: &Finding| {
            other.kind == finding.kind
                && (!self.campaign.keep_going || get_failure_signature(other) == signature)
        };
        // Any other finding matters only in this very program, which should have had none.
        let shrinks = finding.kind == FindingKind::Divergence;
        let mut time = if shrinks { self.campaign.minimize_time } else { Duration::ZERO };
        // Each candidate that hangs costs a timeout, so minimizing would use all of `time`.
        if let Some(deadline) = self.deadline.filter(|_| finding.is_hang()) {
            time = time.min(deadline.saturating_duration_since(Instant::now()));
        }
        let program = self.campaign.trial(index).program;
        let minimized = minimize_with(self.target, &program, finding, time, &is_same);
        let replayed = minimized.is_some();
        let reproducer =
            minimized.unwrap_or_else(|| Reproducer::unchecked(Program::clone(&program), finding));
        let failure = Failure { index, reproducer, replayed };
        (self.report)(Event::Failure(&failure));
        self.summary.failures.push(failure);
    }
}

/// What tells failures apart: the kind and the message, less the names and numbers in it.
fn get_failure_signature(finding: &Finding) -> String {
    let is_plain = |word: &&str| {
        word.trim_start_matches('_').starts_with(char::is_alphabetic)
            && (word.contains('_') || word.starts_with(char::is_lowercase))
            && word.trim_end_matches(',').chars().all(|it| it.is_alphabetic() || it == '_')
    };
    let words = finding.message.split(' ').filter(is_plain);
    words.chain([finding.kind.name()]).collect::<Vec<_>>().join(" ")
}
