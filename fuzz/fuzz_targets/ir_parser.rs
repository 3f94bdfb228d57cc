//! Any text as LLVM IR: the parser returns an error, or a module that keeps its invariants. Linking
//! and running that module do not panic.
#![no_main]

#[path = "../../model/ir/tests/suite/invariants.rs"]
mod invariants;

use archeck_checker::{Builtin, Runner};
use archeck_source::{SourceProgram, Unit};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let ir = String::from_utf8_lossy(bytes).into_owned();
    let Ok(module) = archeck_ir::parse(&ir) else { return };
    invariants::assert_invariants(&module);
    let unit = Unit { path: "input.ll".into(), ir, dependencies: Vec::new() };
    let Ok(program) = SourceProgram::load(&[unit], Default::default()) else { return };
    let runner = Runner::new(&Builtin, &program);
    runner.limit_steps(4_000);
    // libFuzzer's panic hook aborts before the checker can turn a panic into a finding.
    runner.follow(&Default::default(), Default::default());
});
