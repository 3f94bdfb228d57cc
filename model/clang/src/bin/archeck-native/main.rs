//! Generated single-threaded C programs must print the same when interpreted and when native.
//!
//! `ci/native` runs it, as `archeck-native WORK_DIR PROGRAMS [CLANG_ARGUMENT...]`. The arguments, such
//! as `-O2`, apply only to the IR. With any, a program may also be reported as unsupported.

mod expressions;
mod generator;
mod program;
mod statements;
mod types;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use archeck_checker::{Builtin, End, Runner, Schedule};
use archeck_scenario::tree::Heap;
use archeck_source::{CompileOptions, Compiler, SourceProgram};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// They remove the differences between arm64 iOS and the host.
const COMMON_ARGUMENTS: [&str; 4] =
    ["-w", "-ffp-contract=off", "-fsigned-char", "-fno-strict-aliasing"];

enum Verdict {
    /// On this many lines.
    Agreed(usize),
    Differed(String),
    Unsupported(String),
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [work_directory, program_count, extra_arguments @ ..] = &arguments[..] else {
        return Err("usage: archeck-native WORK_DIR PROGRAMS [CLANG_ARGUMENT...]".into());
    };
    let work_directory = PathBuf::from(work_directory);
    fs::create_dir_all(&work_directory)?;
    let compiler = Compiler::new(CompileOptions {
        arguments: [&COMMON_ARGUMENTS.map(String::from), extra_arguments].concat(),
        cache_directory: Some(work_directory.join("cache")),
        ..CompileOptions::default()
    })?;
    let (mut agreed_count, mut line_count, mut differed_count) = (0, 0, 0);
    let mut unsupported = BTreeMap::<String, u32>::new();
    for seed in 0..program_count.parse()? {
        let path = work_directory.join(format!("seed-{seed}.c"));
        fs::write(&path, program::generate_program(seed))?;
        match compare_outputs(&compiler, &path)? {
            Verdict::Agreed(count) => {
                (agreed_count, line_count) = (agreed_count + 1, line_count + count);
                fs::remove_file(path)?;
            }
            Verdict::Unsupported(name) if !extra_arguments.is_empty() => {
                *unsupported.entry(name).or_default() += 1;
            }
            Verdict::Differed(reason) | Verdict::Unsupported(reason) => {
                differed_count += 1;
                println!("{}: {reason}", path.display());
            }
        }
    }
    println!("{agreed_count} programs agreed on {line_count} lines, and {differed_count} differed");
    unsupported.iter().for_each(|(name, count)| println!("{count} are unsupported for {name}"));
    Ok(if differed_count == 0 && agreed_count > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn compare_outputs(compiler: &Compiler, path: &Path) -> Result<Verdict> {
    let expected = run_natively(path)?;
    let program = SourceProgram::load(&compiler.compile_program(path)?, Default::default())?;
    let outcome = Runner::new(&Builtin, &program).follow(&Schedule::default(), Heap::Quarantine);
    let actual = String::from_utf8_lossy(&outcome.output.standard);
    let difference = expected.lines().zip(actual.lines()).enumerate().find(|(_, (a, b))| a != b);
    Ok(match (difference, outcome.unsupported, outcome.end) {
        (Some((index, (expected, actual))), ..) => Verdict::Differed(format!(
            "line {} of the output is {expected:?} natively, and {actual:?} when interpreted",
            index + 1
        )),
        (_, Some(unsupported), _) => Verdict::Unsupported(unsupported.name),
        (.., End::Clean) if actual == expected => Verdict::Agreed(expected.lines().count()),
        (.., End::Found(it)) => Verdict::Differed(format!("{}: {}", it.kind, it.message)),
        (.., end) => Verdict::Differed(format!("the output has another length, after {end:?}")),
    })
}

fn run_natively(source: &Path) -> Result<String> {
    let executable = source.with_extension("out");
    let mut clang = Command::new(env::var_os("CLANG").unwrap_or("clang".into()));
    run_command(clang.args(COMMON_ARGUMENTS).arg(source).args(["-lm", "-o"]).arg(&executable))?;
    let output = run_command(&mut Command::new(&executable))?;
    fs::remove_file(executable)?;
    Ok(output)
}

fn run_command(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?}: {}\n{errors}", output.status).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
