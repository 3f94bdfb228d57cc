//! `cargo bench -p archeck-abi -- LIBRARY [PEER...]` times runtime libraries through the C ABI.
//! With no library it times the Rust API. `--only TEXT` keeps the rows whose names contain it.

mod library;
mod rows;
mod rust_api;

use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, thread};

use library::Library;

/// How long each subject of a row runs, in all its samples.
const BUDGET: Duration = Duration::from_millis(300);

/// Does an operation this many times, and returns how long the part that counts took.
type Subject<'a> = Box<dyn Fn(u32) -> Duration + 'a>;

#[inline(always)]
fn repeat(times: u32, mut operation: impl FnMut()) -> Duration {
    let start = Instant::now();
    (0..times).for_each(|_| operation());
    start.elapsed()
}

/// Each subject's samples in nanoseconds, fastest first. The subjects take turns, so that noise
/// falls on all alike.
fn sample(subjects: &[Subject<'_>], rounds: u32) -> Vec<Vec<f64>> {
    let length = BUDGET / rounds;
    let calibrate = |subject: &Subject<'_>| {
        let fastest = (0..5).map(|_| subject(1000)).min().unwrap_or(length);
        (1000.0 * length.div_duration_f64(fastest)).clamp(1000.0, 1e8) as u32
    };
    let times: Vec<u32> = subjects.iter().map(calibrate).collect();
    let mut samples = vec![Vec::new(); subjects.len()];
    for _ in 0..rounds {
        for ((subject, &times), samples) in subjects.iter().zip(&times).zip(&mut samples) {
            samples.push(subject(times).as_secs_f64() * 1e9 / f64::from(times));
        }
    }
    samples.iter_mut().for_each(|samples| samples.sort_by(f64::total_cmp));
    samples
}

/// Samples are short, so that some escape being preempted.
fn fastest(subjects: &[Subject<'_>]) -> Vec<f64> {
    sample(subjects, 300).iter().map(|samples| samples[0]).collect()
}

fn compare(libraries: &[Library], only: &str) {
    for (index, library) in libraries.iter().enumerate() {
        println!("{}: {}", index + 1, library.path);
    }
    let numbers: String = (1..=libraries.len()).map(|number| format!("{number:>9}")).collect();
    println!("\n{:<36}{numbers}  best peer / 1", "ns");
    let mut ratios = Vec::new();
    for row in rows::ALL.iter().filter(|row| row.name.contains(only)) {
        let supported = || libraries.iter().filter(|library| row.is_supported(library));
        let subjects: Vec<_> = supported().map(|library| row.subject(library)).collect();
        // Under contention the fastest sample is the one in which the threads did not meet.
        let mut times = match row.is_contended {
            true => sample(&subjects, 25).iter().map(|all| all[all.len() / 2]).collect(),
            false => fastest(&subjects),
        }
        .into_iter();
        let times: Vec<_> =
            libraries.iter().map(|it| row.is_supported(it).then(|| times.next())?).collect();
        print!("{:<36}", row.name);
        for time in &times {
            print!("{:>9}", time.map_or("-".to_owned(), |time| format!("{time:.1}")));
        }
        match times[0].zip(times[1..].iter().flatten().copied().reduce(f64::min)) {
            Some((ours, peer)) => {
                ratios.push(peer / ours);
                println!("{:>9.2}", peer / ours);
            }
            None => println!(),
        }
    }
    if let Some(worst) = ratios.iter().copied().reduce(f64::min) {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("\ngeometric mean {mean:.2}, worst row {worst:.2}");
    }
}

fn main() -> ExitCode {
    // glibc skips atomic operations until a process has had a second thread; real ones have.
    thread::spawn(|| {}).join().expect("an empty thread ends");

    let (mut libraries, mut only) = (Vec::new(), String::new());
    let mut arguments = env::args().skip(1).filter(|argument| argument != "--bench");
    while let Some(argument) = arguments.next() {
        if argument == "--only" {
            only = arguments.next().unwrap_or_default();
            continue;
        }
        match Library::open(&argument) {
            Ok(library) => libraries.push(library),
            Err(error) => {
                eprintln!("cannot use {argument}: {error}");
                return ExitCode::from(2);
            }
        }
    }
    if libraries.is_empty() {
        rust_api::run(&only);
    } else {
        compare(&libraries, &only);
    }
    ExitCode::SUCCESS
}
