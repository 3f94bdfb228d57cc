//! How much processor time it takes to find each planted defect, beside two baselines.
//!
//! `cargo bench -p archeck-checker --bench defects -- [DEFECT...]` prints a Markdown table.
//! `SEEDS` (10) and `CAP` (30 seconds) bound the runs of the fuzzer. The baselines get
//! `BASELINE_SEEDS` (5, and 0 for none), and `UNIFORM_CAP` (10 seconds) or `STRESS_CAP` (2).
//! `MINIMIZE=false` skips the minimizer.

mod stress;
mod threads;

use std::env;
use std::str::FromStr;

use archeck_checker::fuzz::{Campaign, Trial};
use archeck_checker::minimize::{TIME_CAP, minimize};
use archeck_checker::{Builtin, Finding, Sampler, Strategy, session};
use archeck_runtime::Defect;
use archeck_scenario::FindingKind;
use cpu_time::ProcessTime;

/// The seconds that each run took to fail. One that never did is infinite.
struct Samples(Vec<f64>);

impl Samples {
    fn nth_smallest(&self, index: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get(index).copied().unwrap_or(f64::NAN)
    }

    /// The greater of the middle two, if there are two.
    fn median(&self) -> f64 {
        self.nth_smallest(self.0.len() / 2)
    }

    fn count_misses(&self) -> u64 {
        self.0.iter().filter(|it| it.is_infinite()).count() as u64
    }

    fn worst(&self) -> f64 {
        self.nth_smallest(self.0.len().saturating_sub(1))
    }
}

fn read_setting<T: FromStr>(name: &str, default: T) -> T {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("bad {name}")))
}

/// Runs the campaign's trials in order until one diverges.
fn find_divergence(
    campaign: &Campaign,
    sampler: fn(u64, u32) -> Sampler,
    timeout: f64,
) -> Option<(f64, Trial, Finding)> {
    const BATCH_SIZE: u64 = 64;
    let start = ProcessTime::now();
    let seconds = || start.elapsed().as_secs_f64();
    (0..).take_while(|_| seconds() < timeout).find_map(|batch| {
        session(|| {
            (batch * BATCH_SIZE..(batch + 1) * BATCH_SIZE).find_map(|index| {
                let trial = campaign.trial(index);
                let finding = trial.run_with(&Builtin, sampler, false).failure?;
                // A failure that the runtime has without the defect would bias the figures.
                let time = seconds();
                let control =
                    trial.clone().planted(None).run_with(&Builtin, sampler, false).failure;
                assert_eq!(finding.kind, FindingKind::Divergence, "{}", trial.program);
                assert_eq!(control, None, "{}", trial.program);
                Some((time, trial, finding))
            })
        })
    })
}

fn time_uniform(defect: Defect, seed: u64, timeout: f64) -> f64 {
    let mut campaign = Campaign { seed, fault: Some(defect), ..Campaign::default() };
    campaign.settings.directed = false;
    let random = |seed, _| Sampler::new(seed, Strategy::Random { period: 1 });
    find_divergence(&campaign, random, timeout).map_or(f64::INFINITY, |(time, ..)| time)
}

fn format_ms(seconds: f64) -> String {
    match seconds {
        _ if seconds.is_nan() => String::new(),
        f64::INFINITY => "missed".to_owned(),
        _ => format!("{:.1}", seconds * 1e3),
    }
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

fn main() {
    stress::run_if_child();
    let names: Vec<String> = env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_selected =
        |it: &Defect| names.is_empty() || names.iter().any(|name| it.name().contains(name));
    let (seeds, timeout) = (read_setting("SEEDS", 10), read_setting("CAP", 30.0));
    let baseline_seeds = read_setting("BASELINE_SEEDS", 5);
    let uniform_timeout = read_setting("UNIFORM_CAP", 10.0);
    let stress_timeout = read_setting("STRESS_CAP", 2.0);

    for seed in 0..baseline_seeds {
        let time = stress::run(None, seed, stress_timeout);
        assert!(time.is_infinite(), "stress fails with no defect");
    }
    let time_columns = "Median ms | Worst ms | Uniform ms | Stress ms";
    println!("| Defect | {time_columns} | Statements | Preemptions |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let (mut rows, mut all_sizes) = (Vec::new(), Vec::new());
    let defects = Defect::ALL.iter().filter(|defect| !defect.needs_stale_reads()).copied();
    for defect in defects.filter(is_selected) {
        let (mut times, mut sizes) = (Samples(Vec::new()), Vec::new());
        for seed in 0..seeds {
            let campaign = Campaign { seed, fault: Some(defect), ..Campaign::default() };
            let found = find_divergence(&campaign, Sampler::mixed, timeout);
            times.0.push(found.as_ref().map_or(f64::INFINITY, |(time, ..)| *time));
            if let Some((_, trial, finding)) = found.filter(|_| read_setting("MINIMIZE", true)) {
                let start = ProcessTime::now();
                let minimized =
                    minimize(&Builtin, &trial.program, &finding, TIME_CAP).expect("it replays");
                let statements = minimized.program.statements() as f64;
                let preemptions = minimized.finding.preemptions.into();
                sizes.push([statements, preemptions, start.elapsed().as_secs_f64()]);
            }
        }
        let baseline = |run: &dyn Fn(u64) -> f64| {
            let mut times = Samples(Vec::new());
            for seed in 0..baseline_seeds {
                times.0.push(run(seed));
                if 2 * times.count_misses() >= baseline_seeds {
                    return f64::INFINITY;
                }
            }
            times.median()
        };
        let row = [
            times.median(),
            times.worst(),
            baseline(&|seed| time_uniform(defect, seed, uniform_timeout)),
            baseline(&|seed| stress::run(Some(defect), seed, stress_timeout)),
        ];
        let [statements, preemptions] = [0, 1].map(|it| get_column(&sizes, it).median());
        let cells = row.map(format_ms).join(" | ");
        println!("| `{defect}` | {cells} | {statements} | {preemptions} |");
        rows.push(row);
        all_sizes.extend(sizes);
    }

    let mean =
        |it: usize, timeout: f64| geometric_mean(rows.iter().map(|row| row[it].min(timeout)));
    let mean_time = mean(0, timeout);
    let slowest = format_ms(get_column(&rows, 0).worst());
    println!("\nMedian ms: geometric mean {:.1}, slowest {slowest}", mean_time * 1e3);
    println!("Worst ms of any run: {}", format_ms(get_column(&rows, 1).worst()));
    if baseline_seeds > 0 {
        let timeout = uniform_timeout.min(stress_timeout);
        let better = geometric_mean(rows.iter().map(|row| row[2].min(row[3]).min(timeout)));
        let [uniform, stress, better] =
            [mean(2, uniform_timeout), mean(3, stress_timeout), better].map(|it| it / mean_time);
        println!(
            "Speed-up, with a miss counted as its cap: {uniform:.1}x over uniform, {stress:.1}x over stress, {better:.1}x over the better for each defect"
        );
    }
    let [statements, preemptions, time] = [0, 1, 2].map(|it| get_column(&all_sizes, it));
    println!(
        "Minimized: median {} statements and {} preemptions, in a median {} ms and at worst {} ms",
        statements.median(),
        preemptions.median(),
        format_ms(time.median()),
        format_ms(time.worst()),
    );
}

fn get_column<const N: usize>(rows: &[[f64; N]], index: usize) -> Samples {
    Samples(rows.iter().map(|row| row[index]).collect())
}
