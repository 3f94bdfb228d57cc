//! What the fuzz targets share.

use std::path::PathBuf;
use std::sync::{LazyLock, Once};
use std::{env, process};

use archeck_checker::fuzz::Trial;
use archeck_checker::minimize::{TIME_CAP, minimize, replay_command};
use archeck_checker::report::{Style, failure};
use archeck_checker::{Builtin, Finding};
use archeck_runtime::Defect;
use libfuzzer_sys::Corpus;

/// The defect that `ARCHECK_FAULT` names.
static FAULT: LazyLock<Option<Defect>> = LazyLock::new(|| {
    let name = env::var("ARCHECK_FAULT").ok().filter(|name| !name.is_empty())?;
    Some(name.parse().unwrap_or_else(|error| {
        eprintln!("ARCHECK_FAULT: {error}; `archeck faults` lists them");
        process::exit(2)
    }))
});

/// Checks the program that `bytes` encodes, if its concurrency matches `concurrent`.
pub fn check_program(bytes: &[u8], concurrent: bool) -> Corpus {
    if Trial::is_concurrent(bytes) != concurrent {
        return Corpus::Reject;
    }
    // libFuzzer's hook would abort at a panic that is a finding.
    static HOOK: Once = Once::new();
    HOOK.call_once(archeck_checker::install_panic_hook);
    let trial = Trial::decode(bytes).planted(*FAULT);
    if let Some(finding) = trial.run(&Builtin).failure {
        report_failure(&trial, &finding);
        process::abort();
    }
    Corpus::Keep
}

/// Half of the time, generates a new input. Coverage cannot tell an interleaving that nearly failed
/// from any other, and it favours long programs, so mutation alone finds few races.
pub fn mutate(bytes: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    // The two seeds of `Trial::decode`, which determine a whole program.
    const SEED_BYTES: usize = 16;
    if seed.is_multiple_of(2) || max_size < SEED_BYTES {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, max_size);
    }
    bytes[..SEED_BYTES].copy_from_slice(&(seed >> 1).to_le_bytes().repeat(SEED_BYTES / 4));
    SEED_BYTES
}

fn report_failure(trial: &Trial, finding: &Finding) {
    let Some(reproducer) = minimize(&Builtin, &trial.program, finding, TIME_CAP) else {
        return eprintln!(
            "{}: {}, which did not replay\n\n{}",
            finding.kind, finding.message, trial.program
        );
    };
    let default = concat!(env!("CARGO_MANIFEST_DIR"), "/artifacts");
    let directory = PathBuf::from(env::var_os("ARCHECK_OUT").unwrap_or(default.into()));
    eprintln!("\n{}", failure(&Builtin, &reproducer, "the program", Style::default()));
    match reproducer.save(&directory) {
        Ok(path) => eprintln!("To see it again: {}\n", replay_command(&path)),
        Err(error) => eprintln!("It could not be saved in {}: {error}\n", directory.display()),
    }
}
