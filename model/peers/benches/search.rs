//! Times the search against GenMC, loom and shuttle, side by side, on one thread.
//!
//! Arguments select the tables: `genmc`, `dfs` (loom too) and `sampled`; with none, all run.
//! `GENMC` names that checker's binary, and `GENMC_DRIVER` a C file that takes the workload as
//! `-DK=1..4` (spill, borrow, weak, setter) and the number of threads as `-DN`.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use archeck_checker::{Builtin, End, Options, Runner, Sampler, Scenario, Strategy, check, session};
use archeck_peers::Kind::{Borrow, Setter, Spill, Weak};
use archeck_peers::{Loom, Shuttle, Workload};
use archeck_scenario::tree::Heap;

const WORKLOADS: [Workload; 9] = [
    Workload(Spill, 3),
    Workload(Spill, 4),
    Workload(Borrow, 3),
    Workload(Borrow, 4),
    Workload(Weak, 2),
    Workload(Weak, 3),
    Workload(Setter, 3),
    Workload(Setter, 4),
    Workload(Setter, 5),
];
const GENMC_WORKLOADS: [Workload; 4] =
    [Workload(Spill, 4), Workload(Borrow, 3), Workload(Weak, 3), Workload(Setter, 5)];
/// loom and shuttle's DFS are stopped once they have taken this many times as long as archeck.
const TIMEOUT_FACTOR: f64 = 110.0;
/// The most threads that loom can run beside the main one.
const LOOM_THREADS: usize = 4;
const SAMPLES: u64 = 20_000;

fn measure_seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn measure_best(work: impl Fn()) -> f64 {
    (0..3).map(|_| measure_seconds(&work)).fold(f64::INFINITY, f64::min)
}

fn read_source(workload: Workload) -> String {
    let path = format!("{}/../cases/bench/{workload}.arc", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).expect("each workload has a scenario")
}

/// The time of a whole default check, from the text on, and its executions.
fn time_search(workload: Workload) -> (f64, u64) {
    let (source, executions) = (read_source(workload), std::cell::Cell::new(0));
    let options = Options { time: Duration::from_secs(600), ..Options::default() };
    let time = measure_best(|| {
        let report = check(&Builtin, &Scenario::parse(&source).unwrap(), &options);
        assert!(report.exhaustive && report.findings.is_empty());
        executions.set(report.executions);
    });
    (time, executions.get())
}

fn compare_genmc() {
    let (Ok(genmc), Ok(driver)) = (std::env::var("GENMC"), std::env::var("GENMC_DRIVER")) else {
        return println!("Set GENMC and GENMC_DRIVER to compare with GenMC.\n");
    };
    println!("| Workload | Executions | archeck | GenMC | Ratio |\n|---|---|---|---|---|");
    let mut product = 1.0;
    for workload @ Workload(kind, threads) in GENMC_WORKLOADS {
        let (time, executions) = time_search(workload);
        let thread_count = threads + usize::from(kind == Weak);
        let defines = [format!("-DK={}", kind as u8 + 1), format!("-DN={thread_count}")];
        let peer_time = measure_best(|| {
            let mut command = Command::new(&genmc);
            command.args(["-sc", "--", "-std=c11"]).args(&defines).arg(&driver);
            let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
            assert!(status.success());
        });
        let ratio = peer_time / time;
        product *= ratio;
        println!("| {workload} | {executions} | {time:.3} s | {peer_time:.2} s | {ratio:.1}x |");
    }
    let (time, executions) = time_search(Workload(Borrow, 4));
    println!("| borrow-4 | {executions} | {time:.3} s | | |");
    println!("\nGeometric mean: {:.1}x\n", product.powf(1.0 / GENMC_WORKLOADS.len() as f64));
}

fn shuttle_config(time: Option<Duration>) -> shuttle::Config {
    let mut config = shuttle::Config::new();
    (config.max_time, config.silence_warnings) = (time, true);
    config
}

fn compare_dfs() {
    println!("| Workload | archeck | loom | shuttle's DFS |\n|---|---|---|---|");
    for workload @ Workload(kind, threads) in WORKLOADS {
        let (time, _) = time_search(workload);
        let limit = Duration::from_secs_f64((time * TIMEOUT_FACTOR).max(1.5));
        let cell = |peer_time: f64| match peer_time >= limit.as_secs_f64() {
            true => format!("unfinished at {peer_time:.1} s (over {:.0}x)", peer_time / time),
            false => format!("{peer_time:.2} s ({:.0}x)", peer_time / time),
        };
        let loom = (threads + usize::from(kind == Weak) <= LOOM_THREADS).then(|| {
            let mut model = loom::model::Builder::new();
            (model.max_duration, model.checkpoint_interval) = (Some(limit), 100);
            cell(measure_seconds(|| model.check(move || _ = workload.run::<Loom>())))
        });
        let scheduler = shuttle::scheduler::DfsScheduler::new(None, false);
        let runner = shuttle::Runner::new(scheduler, shuttle_config(Some(limit)));
        let dfs = cell(measure_seconds(|| _ = runner.run(move || _ = workload.run::<Shuttle>())));
        let loom = loom.as_deref().unwrap_or("too many threads");
        println!("| {workload} | {time:.3} s | {loom} | {dfs} |");
    }
    println!();
}

/// Both draw a thread uniformly at every step, which is the costliest way to sample.
fn compare_random() {
    println!("| Workload | archeck, uniform | archeck, default mix | shuttle | Ratios |");
    println!("|---|---|---|---|---|");
    for workload in GENMC_WORKLOADS {
        let runner = Runner::new(&Builtin, &Scenario::parse(&read_source(workload)).unwrap());
        let length = runner.run(Sampler::mixed(0, 0), Heap::Quarantine).choices;
        let rate = |sampler: &dyn Fn(u64) -> Sampler| {
            let sample =
                |seed| assert_eq!(runner.run(sampler(seed), Heap::Quarantine).end, End::Clean);
            SAMPLES as f64 / measure_best(|| session(|| (0..SAMPLES).for_each(sample)))
        };
        let uniform = rate(&|seed| Sampler::new(seed, Strategy::Random { period: 1 }));
        let mixed = rate(&|seed| Sampler::mixed(seed, length));
        let peer_time = measure_best(|| {
            let scheduler = shuttle::scheduler::RandomScheduler::new_from_seed(0, SAMPLES as usize);
            shuttle::Runner::new(scheduler, shuttle_config(None))
                .run(move || _ = workload.run::<Shuttle>());
        });
        let peer_rate = SAMPLES as f64 / peer_time;
        let ratios = format!("{:.1}x, {:.1}x", uniform / peer_rate, mixed / peer_rate);
        println!("| {workload} | {uniform:.0}/s | {mixed:.0}/s | {peer_rate:.0}/s | {ratios} |");
    }
}

fn main() {
    let selected: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let tables: [(&str, fn()); 3] =
        [("genmc", compare_genmc), ("dfs", compare_dfs), ("sampled", compare_random)];
    for (name, table) in tables {
        if selected.is_empty() || selected.iter().any(|it| it == name) {
            table();
        }
    }
}
