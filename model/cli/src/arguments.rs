//! The commands and their options.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use archeck_checker::fuzz::Shard;
use archeck_checker::report::Style;
use archeck_checker::source::is_program_path;
use archeck_checker::{Builtin, Target};
use archeck_runtime::Defect;
use archeck_scenario::generate::Features;
use archeck_scenario::tree::Directives;
use archeck_scenario::{Error, Layout, Span};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};

use crate::compilation::Compilation;
use crate::console::{CliError, Console, Result, quote_path};
use crate::library;

/// More threads than this would only oversubscribe the processors.
const MAX_JOBS: usize = 1024;
/// Longer durations are clamped to this, so that adding one to an `Instant` cannot overflow.
const MAX_DURATION: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// A model checker and fuzzer for Objective-C style memory management.
#[derive(Parser)]
#[command(name = "archeck", version, after_help = EXAMPLES)]
pub enum Command {
    /// Explore the schedules of programs and scenarios: all of them if time allows, and else a sample
    #[command(after_help = CHECK_EXAMPLES)]
    Check(Check),
    /// Compare the runtime with the model on generated programs, and minimize and save what fails
    #[command(after_help = FUZZ_EXAMPLES)]
    Fuzz(Fuzz),
    /// Run a saved failure again, and print its trace
    #[command(after_help = REPLAY_EXAMPLES)]
    Replay(Replay),
    /// Shrink a failing scenario or artifact, or a source file's failing schedule, and print it
    #[command(after_help = MINIMIZE_EXAMPLES)]
    Minimize(Minimize),
    /// List the defects that --fault can plant in the runtime
    Faults,
    /// Decode an isa word or a tagged pointer from a crash log
    #[command(after_help = EXPLAIN_EXAMPLES)]
    Explain(Explain),
    /// List the built-in scenarios and programs, or print one
    Cases {
        /// The case to print. The name of an Objective-C program ends in .m
        name: Option<String>,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

const EXAMPLES: &str = "\
Examples:
  archeck check race.m                        Check an Objective-C program
  archeck cases setter-race-heap > race.arc   Start from a built-in scenario
  archeck check race.arc                      See the interleaving that crashes it
  archeck fuzz --time 60                      Compare the runtime with the model

Exit status: 0 as expected, 1 a failure, 2 bad input or usage, 3 inconclusive.";

const CHECK_EXAMPLES: &str = "\
Examples:
  archeck check race.m
  archeck check main.m --link Sources/ -- -DDEBUG=1
  archeck check Tests/ --link Sources/ --filter Cancel
  archeck check race.arc --html race.html
  archeck check scenarios/ --jobs 4 --json
  archeck check race.arc --exhaustive --time 600

Exit status, the first that applies to any file:
  2  bad input
  1  a finding that is not expected, or proof that the expected one is absent
  3  inconclusive
  0  clean as expected, or the expected finding was found";

const FUZZ_EXAMPLES: &str = "\
Examples:
  archeck fuzz --time 600 --jobs 8 --keep-going
  archeck fuzz --fault spill-drops-one
  archeck fuzz --runtime ./libobjc.so --keep-going
  parallel archeck fuzz --programs 1000000 --shard {}/4 ::: 1 2 3 4

Ctrl-C prints the summary. Exit status: 0 no failure, 1 a failure, 2 bad usage.";

const REPLAY_EXAMPLES: &str = "\
Examples:
  archeck replay archeck-failures/divergence-1c9e4f02.arc --verbose
  archeck replay fuzz/artifacts/concurrent/crash-5ba93c9db0cff93f52b521d7420e43f6eda2784f

If the saved schedule no longer fails, the program's schedules are searched again.
Exit status: 0 no schedule fails, 1 a finding, 2 bad input, 3 inconclusive.";

const MINIMIZE_EXAMPLES: &str = "\
Examples:
  archeck minimize big.arc > small.arc

Exit status: 0 minimized, 2 bad input or nothing to minimize.";

const EXPLAIN_EXAMPLES: &str = "\
Examples:
  archeck explain 0x000025a100008e85 --layout arm64
  archeck explain 0xa000000006362613";

#[derive(Args)]
pub struct Check {
    /// .m, .c, .ll, .arc or .failure files, directories of them, or - for a scenario on standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Spend all the time on covering every schedule, and exit 3 if it does not suffice
    #[arg(long)]
    pub exhaustive: bool,
    /// Go on after a finding, and report one of every kind
    #[arg(long)]
    pub all: bool,
    /// How long to search each scenario, program or test [default: 5, and 1 for a test]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time: Option<Duration>,
    /// Check only the tests and files whose names contain this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub filter: Option<String>,
    /// Save each finding in this directory, with the schedule that replays it
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub work: Work,
    #[command(flatten)]
    pub subject: Subject,
    #[command(flatten)]
    pub output: Output,
    /// Also print what a compiled program wrote to standard output and standard error
    #[arg(long)]
    pub show_output: bool,
    #[command(flatten)]
    pub compilation: Compilation,
}

#[derive(Args)]
pub struct Fuzz {
    /// How long to run [default: 60, unless --programs is given]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time: Option<Duration>,
    /// How many programs to run, in all shards together
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub programs: Option<u64>,
    /// Go on after a failure, and keep one file for each distinct one
    #[arg(long)]
    pub keep_going: bool,
    /// Leave these parts of the language out of the programs, as to get past a known bug
    #[arg(long, value_name = "PART,...", value_delimiter = ',', value_parser = parse_features())]
    pub without: Vec<Features>,
    /// The directory to save failures in
    #[arg(long, value_name = "DIR", default_value = "archeck-failures")]
    pub out: PathBuf,
    #[command(flatten)]
    pub work: Work,
    #[command(flatten)]
    pub subject: Subject,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    pub saved: Saved,
    #[command(flatten)]
    pub output: Output,
    /// Also print what a compiled program wrote to standard output and standard error
    #[arg(long)]
    pub show_output: bool,
}

#[derive(Args)]
pub struct Minimize {
    /// Also save the result in this directory
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print one JSON object in place of the scenario
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub saved: Saved,
}

/// A failure to start from.
#[derive(Args)]
pub struct Saved {
    /// A saved failure, a scenario, a source file, a libFuzzer artifact, or - for standard input
    pub file: PathBuf,
    /// How long a search for a failing schedule may take, and then shrinking
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "20")]
    pub time: Duration,
    /// Picks the schedules that such a search draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub subject: Subject,
    #[command(flatten)]
    pub compilation: Compilation,
}

#[derive(Args)]
pub struct Explain {
    /// The word, in hexadecimal
    #[arg(value_name = "0xWORD", value_parser = parse_word)]
    pub word: u64,
    /// Read it for this machine only [default: arm64, x86_64 and arm64e in turn]
    #[arg(long, value_parser = parse_layout())]
    pub layout: Option<Layout>,
    /// The value of objc_debug_taggedpointer_obfuscator in the process that crashed
    #[arg(long, value_name = "0xWORD", value_parser = parse_word, default_value = "0")]
    pub obfuscator: u64,
}

/// How to divide the work.
#[derive(Args)]
pub struct Work {
    /// Picks what is drawn at random
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many threads to work on [default: 1, and one for each core if there are XCTest tests]
    #[arg(long, short, value_name = "N", value_parser = parse_jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Do only the Ith of N parts, which do not overlap (I from 1)
    #[arg(long, value_name = "I/N", value_parser = parse_shard, default_value = "1/1")]
    pub shard: Shard,
}

/// What to run on.
#[derive(Args)]
#[command(next_help_heading = "Runtime")]
pub struct Subject {
    /// The machine to imitate, whatever a scenario says
    #[arg(long, value_parser = parse_layout())]
    pub layout: Option<Layout>,
    /// Whether strong stores write the store sentinel of iOS 26, whatever a scenario says
    #[arg(long, value_name = "on|off", value_parser = parse_switch(), hide_possible_values = true)]
    pub sentinel: Option<bool>,
    /// Plant a defect (see `archeck faults`), or `none` to take out a scenario's own
    #[arg(long, value_name = "NAME", value_parser = parse_fault)]
    pub fault: Option<Fault>,
    /// Check this shared library, which has Clang's ARC entry points, and not the built-in runtime
    #[arg(long, value_name = "LIBRARY", conflicts_with_all = ["layout", "sentinel", "fault"])]
    pub runtime: Option<PathBuf>,
}

/// The defect to plant, if any.
#[derive(Clone, Copy)]
pub struct Fault(pub Option<Defect>);

/// What to write.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Print one JSON object a line in place of the reports
    #[arg(long)]
    pub json: bool,
    /// Show every step, with the isa decoded
    #[arg(long, short)]
    pub verbose: bool,
    /// Also write a page for stepping through each finding
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl Output {
    pub fn get_style(&self, console: &Console) -> Style {
        Style { verbose: self.verbose, ..console.style }
    }
}

impl Subject {
    /// Fails if an option was given that cannot apply to the compiled program at `path`.
    pub fn reject_scenario_options(&self, path: &Path) -> Result<()> {
        let options = [
            ("--runtime", self.runtime.is_some()),
            ("--layout", self.layout.is_some_and(|it| it != Layout::Arm64e)),
            ("--fault", self.get_defect().is_some()),
        ];
        options.into_iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(name, _)| {
            let message = format!("{name} applies to .arc scenarios, and not to source files");
            Err(CliError::at(path, message))
        })
    }

    /// The runtime that every command runs on. No library is loaded if `inputs` has a source file.
    pub fn load_target(&self, inputs: &[PathBuf], console: &Console) -> Result<Box<dyn Target>> {
        let Some(path) = &self.runtime else { return Ok(Box::new(Builtin)) };
        let mut programs = inputs.iter().filter(|it| is_program_path(it));
        programs.try_for_each(|it| self.reject_scenario_options(it))?;
        library::load(path, console)
    }

    /// The options that select the same runtime, for a printed command.
    pub fn format_target_options(&self) -> String {
        let option = |path| format!(" --runtime {}", quote_path(path));
        self.runtime.as_deref().map(option).unwrap_or_default()
    }

    pub fn get_defect(&self) -> Option<Defect> {
        self.fault.and_then(|Fault(defect)| defect)
    }

    /// Lets the options override a scenario's directives.
    pub fn apply(&self, directives: &mut Directives) {
        directives.layout = self.layout.or(directives.layout);
        directives.sentinel = self.sentinel.or(directives.sentinel);
        if let Some(Fault(defect)) = self.fault {
            directives.fault = defect.map(|defect| defect.name().into());
        }
        // Only the built-in runtime has defects to plant.
        directives.fault.take_if(|_| self.runtime.is_some());
    }
}

fn parse_layout() -> impl TypedValueParser<Value = Layout> {
    PossibleValuesParser::new(Layout::NAMES).try_map(|name| name.parse::<Layout>())
}

fn parse_switch() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

fn parse_features() -> impl TypedValueParser<Value = Features> {
    let names = Features::all().names().map(|name| &*name.leak());
    PossibleValuesParser::new(names).map(|name| Features::named(&name).unwrap_or(Features::empty()))
}

fn parse_fault(name: &str) -> Result<Fault, String> {
    let defect = Defect::by_name(name);
    if defect.is_some_and(Defect::needs_stale_reads) {
        return Err("this defect needs stale reads, which the checker does not explore".into());
    }
    if defect.is_some() || name == "none" {
        return Ok(Fault(defect));
    }
    let names = Defect::ALL.iter().map(|defect| defect.name());
    let help = Error::unknown(Span::default(), "defect", name, names).help;
    Err(format!("no such defect; {}", help.as_deref().unwrap_or("`archeck faults` lists them")))
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0);
    let seconds = seconds.ok_or("expected a number of seconds, such as 30 or 0.5")?;
    Ok(Duration::from_secs_f64(seconds.min(MAX_DURATION.as_secs_f64())))
}

fn parse_jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MAX_JOBS);
    jobs.ok_or_else(|| format!("expected a number from 1 to {MAX_JOBS}"))
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text.split_once('/').and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
    let numbers = numbers.filter(|(index, count)| (1..=*count).contains(index));
    let shard = numbers.map(|(index, count)| Shard { index, count });
    shard.ok_or("expected I/N with I from 1 to N, such as 2/8")
}

fn parse_word(text: &str) -> Result<u64, &'static str> {
    let digits = text.trim().to_lowercase().replace('_', "");
    u64::from_str_radix(digits.strip_prefix("0x").unwrap_or(&digits), 16)
        .map_err(|_| "expected at most 16 hexadecimal digits, such as 0x1a100008e85")
}
