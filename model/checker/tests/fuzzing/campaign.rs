//! Campaigns: their limits, and findings that depend on the seed alone.

use std::num::NonZeroUsize;
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use archeck_checker::fuzz::{Campaign, Event, Shard, Summary, Trial};
use archeck_checker::testing::assert_conforms;
use archeck_checker::{Builtin, Status};
use archeck_runtime::Defect;
use archeck_scenario::FindingKind;

use super::{assert_runs_clean, create_defect_campaign, run_campaign};

fn create_spill_campaign(programs: u64, keep_going: bool) -> Campaign {
    let campaign = create_defect_campaign(Defect::SpillDropsOne);
    Campaign { programs: Some(programs), keep_going, ..campaign }
}

fn list_failures(summary: &Summary) -> Vec<(u64, &str)> {
    summary.failures.iter().map(|it| (it.index, &*it.reproducer.text)).collect()
}

#[test]
fn every_defect_is_found_from_generated_programs_alone() {
    for &defect in Defect::ALL.iter().filter(|defect| !defect.needs_stale_reads()) {
        let campaign = Campaign { minimize_time: Duration::ZERO, ..create_defect_campaign(defect) };
        let summary = run_campaign(&campaign);
        let kinds = summary.failures.iter().map(|it| it.reproducer.finding.kind);
        assert_eq!(Vec::from_iter(kinds), [FindingKind::Divergence], "{defect}");
    }
}

#[test]
fn jobs_change_nothing_but_the_speed() {
    for keep_going in [false, true] {
        let one = create_spill_campaign(400, keep_going);
        let three = Campaign { jobs: NonZeroUsize::new(3).unwrap(), ..one.clone() };
        let (one, three) = (run_campaign(&one), run_campaign(&three));
        assert!(!one.failures.is_empty());
        assert_eq!((list_failures(&one), one.totals), (list_failures(&three), three.totals));
    }
}

#[test]
fn shards_divide_the_programs_between_them() {
    let campaign = Campaign { minimize_time: Duration::ZERO, ..create_spill_campaign(200, true) };
    let shard = |index| {
        run_campaign(&Campaign { shard: Shard { index, count: 3 }, ..campaign.clone() }).totals
    };
    let (shards, total) = ([1, 2, 3].map(shard), run_campaign(&campaign).totals);
    assert_eq!(shards.map(|it| it.programs), [67, 67, 66]);
    assert!(total.executions >= 200 && total.failed > 0);
    assert_eq!(shards.iter().map(|it| it.executions).sum::<u64>(), total.executions);
    assert_eq!(shards.iter().map(|it| it.failed).sum::<u64>(), total.failed);
}

#[test]
fn keep_going_reports_similar_failures_once() {
    let summary = run_campaign(&create_spill_campaign(400, true));
    assert_eq!(summary.totals.programs, 400);
    assert!(!summary.failures.is_empty());
    assert!(summary.totals.failed > 4 * summary.failures.len() as u64);
}

#[test]
fn the_stop_flag_ends_a_campaign_with_no_limit() {
    let stop = AtomicBool::new(false);
    let summary = Campaign::default().run(&Builtin, &stop, &mut |event| {
        let is_done = matches!(event, Event::Progress(totals) if totals.programs >= 100);
        stop.store(is_done, Ordering::Relaxed);
    });
    assert!((100..200).contains(&summary.totals.programs));
}

#[test]
fn a_campaign_that_runs_no_program_is_inconclusive() {
    let three = Campaign { programs: Some(3), ..Campaign::default() };
    assert_eq!(run_campaign(&three).status(), Status::Passed);
    let interrupted = three.run(&Builtin, &AtomicBool::new(true), &mut |_| {});
    assert_eq!((interrupted.totals.programs, interrupted.status()), (0, Status::Inconclusive));
    for campaign in [
        Campaign { time: Some(Duration::ZERO), ..three.clone() },
        Campaign { programs: Some(0), ..three.clone() },
        Campaign { shard: Shard { index: 4, count: 4 }, ..three },
    ] {
        let summary = run_campaign(&campaign);
        assert_eq!((summary.totals.programs, summary.status()), (0, Status::Inconclusive));
        let panic = panic::catch_unwind(|| assert_conforms(&Builtin, &campaign)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("nothing was checked"));
    }
}

#[test]
fn the_input_bytes_determine_whether_a_program_has_threads() {
    for first in 0..=u8::MAX {
        let bytes = [first, 1, 2, 3, 4, 5, 6, 7, first, 9];
        let text = Trial::decode(&bytes).program.to_string();
        let has_threads =
            ["thread {", "async global", "async work"].iter().any(|it| text.contains(it));
        assert_eq!(has_threads, Trial::is_concurrent(&bytes));
    }
    assert_runs_clean(&Trial::decode(&[]));
}
