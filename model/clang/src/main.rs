//! Compares the lowering with Clang's: generated one-thread scenarios must create, load and free
//! the same objects in the same order when interpreted and when compiled at `-O0`.
//!
//! `ci/lowering` runs it, as `archeck-clang LIBRARY INCLUDE_DIR WORK_DIR PROGRAMS`.

mod interpreted;
mod objc;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, fs};

use archeck_scenario::generate::{Features, Settings, generate_seeded};
use archeck_scenario::tree::{Expr, Statement, StatementKind, Verb};
use archeck_scenario::{Layout, NodeMut, Program, lower};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const BATCH: usize = 200;

/// The features that Objective-C can express with ARC on, no messages and no Foundation.
const FEATURES: Features = Features::MANUAL_COUNTS
    .union(Features::WEAK)
    .union(Features::PROPERTIES)
    .union(Features::COPYING)
    .union(Features::ASSOCIATIONS)
    .union(Features::POOLS)
    .union(Features::FUNCTIONS)
    .union(Features::BLOCKS)
    .union(Features::BLOCKS_AS_OBJECTS)
    .union(Features::SCALARS)
    .union(Features::DEALLOCS)
    .union(Features::DYING_OBJECTS)
    .union(Features::INHERITANCE)
    .union(Features::RETAIN_COUNT);

struct Toolchain {
    library: PathBuf,
    include: PathBuf,
    work_dir: PathBuf,
}

struct Sample {
    seed: u64,
    program: Program,
    objc: String,
}

enum Verdict {
    /// On this many events.
    Agreed(usize),
    Differed,
    Skipped(&'static str),
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [library, include, work_dir, programs] = &arguments[..] else {
        return Err("usage: archeck-clang LIBRARY INCLUDE_DIR WORK_DIR PROGRAMS".into());
    };
    let toolchain =
        Toolchain { library: library.into(), include: include.into(), work_dir: work_dir.into() };
    let mut skipped = BTreeMap::<&str, u32>::new();
    let mut samples = Vec::new();
    for seed in 0..programs.parse()? {
        let program = generate_program(seed);
        match objc::print(&program, &lower(&program)?, &format!("s{seed}_")) {
            Ok(objc) => samples.push(Sample { seed, program, objc }),
            Err(reason) => *skipped.entry(reason).or_default() += 1,
        }
    }
    let (mut agreed, mut events, mut differed) = (0, 0, 0);
    for batch in samples.chunks(BATCH) {
        for (sample, compiled) in batch.iter().zip(toolchain.run(batch)?) {
            match sample.compare(&compiled, &toolchain)? {
                Verdict::Agreed(count) => (agreed, events) = (agreed + 1, events + count),
                Verdict::Differed => differed += 1,
                Verdict::Skipped(reason) => *skipped.entry(reason).or_default() += 1,
            }
        }
    }
    println!("{agreed} programs agree with Clang on {events} events, and {differed} differ");
    for (reason, count) in skipped {
        println!("{count} were skipped, for {reason}");
    }
    Ok(if differed == 0 && agreed > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A legal program in which an object is made and freed after each statement, so that the order
/// of events also shows in which statement each one occurred.
fn generate_program(seed: u64) -> Program {
    // The library has this layout, whose pools coalesce.
    let layout = Some(Layout::Arm64e);
    let settings =
        Settings { layout, concurrent: Some(false), features: FEATURES, ..Settings::default() };
    let mut program = generate_seeded(seed, &settings);
    let marker = Statement::from(StatementKind::Do(Verb::Release, Expr::New("Object".into())));
    program.walk_mut(|node| {
        if let NodeMut::Body(body) = node {
            *body = body.drain(..).flat_map(|statement| [statement, marker.clone()]).collect();
        }
    });
    program
}

impl Sample {
    /// Compares the events, and if they differ says where and saves both sources.
    fn compare(&self, compiled: &str, toolchain: &Toolchain) -> Result<Verdict> {
        if compiled.ends_with("inexpressible") {
            return Ok(Verdict::Skipped("a write to an instance variable of nil"));
        }
        let source = self.program.to_string();
        let Some(events) = interpreted::record_events(&source)? else {
            return Ok(Verdict::Skipped("a trace too long to keep"));
        };
        let (interpreted, spans): (Vec<_>, Vec<_>) = events.into_iter().unzip();
        let compiled: Vec<_> = compiled.split_whitespace().collect();
        if interpreted == compiled {
            return Ok(Verdict::Agreed(interpreted.len()));
        }
        let index = interpreted.iter().zip(&compiled).take_while(|(a, b)| a == b).count();
        let line =
            spans.get(index).map_or(0, |span| source[..=span.start as usize].lines().count());
        let path = toolchain.work_dir.join(format!("seed-{}.arc", self.seed));
        println!("{}:{line}: event {index} differs", path.display());
        let end = |length: usize| length.min(index + 8);
        println!("  interpreted: {}", interpreted[index..end(interpreted.len())].join(" "));
        println!("  compiled:    {}", compiled[index..end(compiled.len())].join(" "));
        fs::write(path.with_extension("m"), &self.objc)?;
        fs::write(path, source)?;
        Ok(Verdict::Differed)
    }
}

impl Toolchain {
    /// Compiles and runs a batch, and gives a line of events for each sample.
    fn run(&self, batch: &[Sample]) -> Result<Vec<String>> {
        let definitions: String = batch.iter().map(|sample| &*sample.objc).collect();
        let mains: String = batch.iter().map(|sample| format!("s{}_main, ", sample.seed)).collect();
        let prelude = include_str!("prelude.h");
        let source = format!("{prelude}{definitions}void (*scenarios[])(void) = {{ {mains}0 }};\n");
        let [objc, harness, binary] =
            ["batch.m", "harness.c", "batch"].map(|it| self.work_dir.join(it));
        fs::create_dir_all(&self.work_dir)?;
        fs::write(&objc, source)?;
        fs::write(&harness, include_str!("harness.c"))?;
        let mut clang = Command::new(env::var_os("CLANG").unwrap_or("clang".into()));
        clang.args(["-O0", "-w", "-fobjc-arc", "-fblocks", "-fobjc-runtime=objfw"]);
        clang.args(["-fno-objc-exceptions", "-fno-exceptions", "-Wl,--wrap=objc_loadWeakRetained"]);
        clang.arg("-I").arg(&self.include).args([&objc, &harness, &self.library]);
        run_command(clang.arg("-o").arg(&binary))?;
        let lines: Vec<_> =
            run_command(&mut Command::new(binary))?.lines().map(String::from).collect();
        if lines.len() != batch.len() {
            return Err(format!("{} programs printed {} lines", batch.len(), lines.len()).into());
        }
        Ok(lines)
    }
}

fn run_command(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    if !output.status.success() {
        return Err(format!("{command:?}: {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
