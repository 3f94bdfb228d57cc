//! Generated programs on the runtime: campaigns, minimization and saved failures.

mod campaign;
mod coverage;
mod minimize;
mod properties;

use std::sync::atomic::AtomicBool;

use archeck_checker::Builtin;
use archeck_checker::fuzz::{Campaign, Summary, Trial};
use archeck_runtime::Defect;

fn create_defect_campaign(defect: Defect) -> Campaign {
    Campaign { fault: Some(defect), programs: Some(100_000), ..Campaign::default() }
}

fn run_campaign(campaign: &Campaign) -> Summary {
    campaign.run(&Builtin, &AtomicBool::new(false), &mut |_| {})
}

/// `trial` is executed, no execution is cut short, and none has a finding.
#[track_caller]
fn assert_runs_clean(trial: &Trial) {
    let result = trial.run(&Builtin);
    assert_eq!((result.failure, result.cut_short), (None, 0), "{}", trial.program);
    assert!(result.executions > 0, "{}", trial.program);
}
