//! What a check found, what it covered, and whether that is what the scenario expects.

use archeck_base::{Expectation, FindingKind, Heap};

use super::options::Options;
use crate::finding::{Finding, Race, merge_race};
use crate::{Assumptions, Limit, Output, Unsupported, Variant};

/// What a check found, and what it covered.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// One finding of each kind, in the order found, each with a short schedule.
    pub findings: Vec<Finding>,
    /// The races on the program's slots.
    pub races: Vec<Race>,
    /// What was covered under each heap policy and variant that could matter.
    pub coverage: Vec<Coverage>,
    /// Whether every schedule was covered, under all of those.
    pub exhaustive: bool,
    /// What the check left out, however many schedules it covered.
    pub bounds: Bounds,
    /// Whether a race was noted, and the check ended before it had tried the other order.
    pub has_unreversed_races: bool,
    /// Whether a finding ended the search.
    pub stopped_at_finding: bool,
    /// A limit that cut some execution short.
    pub limit: Option<Limit>,
    /// What it was, with [`Limit::UnsupportedApi`].
    pub unsupported: Option<Unsupported>,
    /// What a compiled program printed in the first execution.
    pub output: Output,
    /// How many executions ran, those that stopped at a known state included.
    pub executions: u64,
}

/// The settings and limits that may have excluded a behaviour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// The scenario's bound on the width of the global queue.
    pub workers: Option<u32>,
    /// The only setting of the store sentinel that was tried, if the other could differ.
    pub sentinel: Option<bool>,
    /// Whether more threads or runtime calls could overlap than the checker can follow.
    pub limits_overlap: bool,
    /// Whether dangling pointers were compared, and some reuse of their addresses was not tried.
    pub omits_addresses: bool,
    /// Some synchronized accesses of a compiled program were seen in one order only.
    pub omits_reversals: bool,
    /// Whether a runtime under test has weak compare-and-swaps, which fail only in samples.
    pub samples_spurious_failures: bool,
    /// Whether the result relies on [`Target::is_transparent`](crate::Target::is_transparent).
    pub trusts_transparency: bool,
    /// The rules that excluded some behaviour of a compiled program.
    pub assumptions: Assumptions,
}

/// The schedules that were covered under one heap policy and variant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The policy.
    pub heap: Heap,
    /// The variant.
    pub variant: Variant,
    /// Whether that was all of them.
    pub exhausted: bool,
    /// If not: all of those with at most this many preemptions.
    pub preemptions: Option<u32>,
    /// And this many that were drawn at random, or built to reverse a race.
    pub sampled: u64,
}

/// Whether a scenario did as it expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It was clean as expected, or the expected kind was found.
    Passed,
    /// It has a finding that it does not expect, or the expected kind is proved absent.
    Failed,
    /// The search could not tell.
    Inconclusive,
}

impl Report {
    /// Compares the report with what its scenario expects.
    pub fn status(&self, expect: impl Into<Expectation>, options: &Options) -> Status {
        let expect = expect.into();
        let kinds = || self.findings.iter().map(|finding| finding.kind);
        let is_unexpected =
            |kind| expect.is_clean() || kind == FindingKind::Divergence && !expect.contains(kind);
        if kinds().any(is_unexpected) {
            Status::Failed
        } else if kinds().any(|kind| expect.contains(kind)) {
            Status::Passed
        } else if self.exhaustive {
            if expect.is_clean() { Status::Passed } else { Status::Failed }
        } else if expect.is_clean()
            && self.is_evidence()
            && !options.exhaustive
            && !options.is_stopped()
        {
            Status::Passed
        } else {
            Status::Inconclusive
        }
    }

    /// Whether it is of a test that skipped itself in some execution, and had no finding.
    pub fn is_skipped(&self) -> bool {
        self.findings.is_empty() && self.bounds.assumptions.contains(Assumptions::SKIPPED_TEST)
    }

    /// Whether it got far enough for the absence of a finding to mean something.
    fn is_evidence(&self) -> bool {
        let has_alternatives =
            |it: &Coverage| it.exhausted || it.preemptions.is_some() || it.sampled > 0;
        self.coverage.iter().any(has_alternatives)
            && self.limit.is_none()
            && !self.has_unreversed_races
            && !self.bounds.omits_addresses
    }

    /// Adds the work of a job that only sampled.
    pub(super) fn add_samples(&mut self, other: Self) {
        self.executions += other.executions;
        self.limit = self.limit.or(other.limit);
        self.unsupported = self.unsupported.take().or(other.unsupported);
        self.bounds.assumptions |= other.bounds.assumptions;
        self.exhaustive &= self.limit.is_none();
        self.bounds.limits_overlap |= other.bounds.limits_overlap;
        self.bounds.omits_addresses |= other.bounds.omits_addresses;
        other.races.into_iter().for_each(|race| merge_race(&mut self.races, race));
        for Coverage { heap, variant, sampled, .. } in other.coverage {
            let known =
                self.coverage.iter_mut().find(|it| (it.heap, it.variant) == (heap, variant));
            known.into_iter().for_each(|known| known.sampled += sampled);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_reuse_that_only_a_sampling_job_omitted_is_inconclusive() {
        let coverage = vec![Coverage { sampled: 1, ..Coverage::default() }];
        let mut report = Report { coverage, ..Report::default() };
        assert_eq!(report.status(None, &Options::default()), Status::Passed);
        let bounds = Bounds { omits_addresses: true, ..Bounds::default() };
        report.add_samples(Report { bounds, ..Report::default() });
        assert_eq!(report.status(None, &Options::default()), Status::Inconclusive);
    }
}
