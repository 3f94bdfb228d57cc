//! The interpreter's speed on CPU-bound C, beside `lli -force-interpreter` on the same IR.
//!
//! `cargo bench -p archeck-source --bench interpreter [FILTER]`. `LLI` names `lli`, which must be of
//! Clang's version. Each time includes parsing the IR.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use archeck_objc::{Builtin, End, Runner};
use archeck_source::{CompileOptions, Compiler, SourceProgram};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PROGRAMS: [&str; 4] = ["arrays", "calls", "pointers", "floats"];

fn main() -> Result<()> {
    // `lli` cannot interpret `llvm.fmuladd`.
    let arguments = vec!["-ffp-contract=off".to_owned()];
    let compiler = Compiler::new(CompileOptions { arguments, ..CompileOptions::default() })?;
    let filter = env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    println!(
        "{:<16}{:>14}{:>14}{:>10}{:>8}",
        "program", "instructions", "archeck M/s", "lli M/s", "ratio"
    );
    let mut rows = Vec::new();
    for name in PROGRAMS.into_iter().filter(|it| it.contains(&filter)) {
        let (instruction_count, seconds) = measure_program(&compiler, name)?;
        let rates = seconds.map(|it| instruction_count as f64 / it / 1e6);
        print_row(name, &instruction_count.to_string(), rates);
        rows.push(rates);
    }
    let get_mean = |column: usize| {
        rows.iter().map(|rates| rates[column]).product::<f64>().powf(1.0 / rows.len() as f64)
    };
    print_row("geometric mean", "", [0, 1].map(get_mean));
    Ok(())
}

fn print_row(name: &str, instruction_count: &str, [own_rate, lli_rate]: [f64; 2]) {
    let ratio = own_rate / lli_rate;
    println!("{name:<16}{instruction_count:>14}{own_rate:>14.1}{lli_rate:>10.1}{ratio:>8.1}");
}

/// The number of IR instructions, and the seconds that archeck and `lli` take.
fn measure_program(compiler: &Compiler, name: &str) -> Result<(u64, [f64; 2])> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs");
    let units = compiler.compile_program(&directory.join(name).with_extension("c"))?;
    let start = Instant::now();
    let program = SourceProgram::load(&units, Default::default())?;
    let outcome = Runner::new(&Builtin, &program).follow(&Default::default(), Default::default());
    let own_seconds = start.elapsed().as_secs_f64();
    if outcome.end != End::Clean {
        return Err(format!("`{name}` ends with {:?}", outcome.end).into());
    }

    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("ll");
    fs::write(&path, &units[0].ir)?;
    let (lli, start) = (env::var("LLI").unwrap_or("lli".to_owned()), Instant::now());
    // The default kind of JIT ignores `-force-interpreter`.
    let arguments = ["-jit-kind=mcjit", "-force-interpreter"];
    let output = Command::new(&lli).args(arguments).arg(path).output();
    let output = output.map_err(|error| format!("cannot run `{lli}`: {error}"))?;
    let lli_seconds = start.elapsed().as_secs_f64();
    if output.stdout.is_empty() || output.stdout != outcome.output.standard {
        let own_output = String::from_utf8_lossy(&outcome.output.standard);
        return Err(format!("`{name}` prints {own_output:?}, and `{lli}` gives {output:?}").into());
    }
    Ok((outcome.instruction_count, [own_seconds, lli_seconds]))
}
