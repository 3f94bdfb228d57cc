//! Checks a scenario: exhaustively while that fits the budget, and then by sampling.

mod job;
mod options;
mod passes;
mod report;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::thread;

use archeck_engine::search::{External, Search};
use archeck_engine::shuttle::scheduler::Scheduler;

use self::job::{Job, is_decisive};
pub use self::options::Options;
pub use self::report::{Bounds, Coverage, Report, Status};
use crate::{Executable, Limit, Target};

/// Explores the schedules of a scenario on a runtime.
pub fn check(target: &dyn Target, scenario: &impl AsRef<Executable>, options: &Options) -> Report {
    check_with_progress(target, scenario, options, &mut |_| {})
}

/// As [`check`], and tells `progress` the number of executions periodically.
pub fn check_with_progress(
    target: &dyn Target,
    scenario: &impl AsRef<Executable>,
    options: &Options,
    progress: &mut dyn FnMut(u64),
) -> Report {
    run_jobs(target, scenario.as_ref(), options, |job| job.run_plan(progress))
}

/// As [`check`], with every choice made by one of shuttle's own schedulers, such as its random, PCT
/// or DFS one. Each pass runs until its scheduler ends. The result counts as sampled.
pub fn check_with_shuttle<S: Scheduler + 'static>(
    target: &dyn Target,
    scenario: &impl AsRef<Executable>,
    options: &Options,
    create_scheduler: impl Fn() -> S,
) -> Report {
    let create_search =
        || Rc::new(RefCell::new(External(create_scheduler()))) as Rc<RefCell<dyn Search>>;
    run_jobs(target, scenario.as_ref(), &Options { jobs: 1, ..options.clone() }, |job| {
        job.run_external(&create_search)
    })
}

fn run_jobs(
    target: &dyn Target,
    scenario: &Executable,
    options: &Options,
    run_first: impl FnOnce(&mut Job<'_>),
) -> Report {
    if scenario.code.is_empty || options.time.is_zero() {
        let limit = if scenario.code.is_empty { Limit::NoStatements } else { Limit::Time };
        return Report { limit: Some(limit), ..Report::default() };
    }
    let job_count = if options.executions.is_some() { 1 } else { options.jobs as u64 };
    let final_work = AtomicU64::new(u64::MAX);
    let create_job = |index| Job::new(target, scenario, options, index, &final_work);
    let mut job = create_job(0);
    let (mut report, mut findings) = thread::scope(|scope| {
        let draw_samples = |mut job: Job<'_>| {
            job.run_plan(&mut |_| {});
            job.summarize()
        };
        let samplers: Vec<_> = (1..job_count)
            .map(|index| scope.spawn(move || draw_samples(create_job(index))))
            .collect();
        run_first(&mut job);
        let (mut report, mut findings) = job.summarize();
        for sampler in samplers {
            let (samples, found) = sampler.join().expect("a sampling job panicked");
            report.add_samples(samples);
            findings.extend(found);
        }
        (report, findings)
    });
    findings.sort_by_key(|(work, _)| *work);
    for (_, finding) in findings {
        report.stopped_at_finding = is_decisive(scenario, options, finding.kind);
        match report.findings.iter_mut().find(|known| known.kind == finding.kind) {
            Some(known) if finding.preemptions < known.preemptions => *known = finding,
            Some(_) => {}
            None => report.findings.push(finding),
        }
        if report.stopped_at_finding {
            break;
        }
    }
    let budget = options.create_budget(options.time / 4);
    for finding in &mut report.findings {
        *finding = job.runner.simplify(finding, &budget);
    }
    report
}
