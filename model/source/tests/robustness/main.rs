//! No IR makes the linker or the interpreter panic, or take unbounded time or memory.

mod limits;
mod mutations;

use std::path::Path;

use archeck_objc::{Builtin, Outcome, Runner};
use archeck_source::{CompileOptions, Compiler, LoadError, SourceProgram, Unit};

/// Compiles a file in this directory.
fn compile_sample(name: &str, arguments: &[&str]) -> Unit {
    let arguments = arguments.iter().map(|&it| it.to_owned()).collect();
    let compiler = Compiler::new(CompileOptions { arguments, ..CompileOptions::default() });
    let path = Path::new("tests/robustness").join(name);
    compiler.and_then(|it| it.compile_program(&path)).expect("the sample compiles").remove(0)
}

/// Parses, links, and runs the default schedule.
fn run_unit(unit: Unit, max_steps: u64) -> Result<Outcome, LoadError> {
    let program = SourceProgram::load(&[unit], Default::default())?;
    let runner = Runner::new(&Builtin, &program);
    runner.limit_steps(max_steps);
    Ok(runner.follow(&Default::default(), Default::default()))
}
