//! The options that apply to source files.

use std::path::PathBuf;

use archeck_checker::source::{CompileOptions, SourceOptions, Timing};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// How to compile and run source files.
#[derive(Args)]
#[command(next_help_heading = "Source files")]
pub struct Compilation {
    /// Compile this file or directory into each program, and put it on the include path
    #[arg(long, value_name = "PATH")]
    pub link: Vec<PathBuf>,
    /// Take includes, defines and the ARC mode from the compile_commands.json in this directory
    #[arg(short = 'p', value_name = "DIRECTORY")]
    pub compile_commands: Option<PathBuf>,
    /// The compiler [default: $CLANG, or else clang on the PATH]
    #[arg(long, value_name = "PATH")]
    pub clang: Option<PathBuf>,
    /// What may happen before its time, while threads can still run [default: early-timers]
    #[arg(long, value_parser = parse_timing())]
    pub timing: Option<Timing>,
    /// Arguments for Clang
    #[arg(last = true, value_name = "ARGUMENTS")]
    pub clang_arguments: Vec<String>,
}

impl Compilation {
    pub fn create_options(&self, sentinel: Option<bool>) -> SourceOptions {
        let compile = CompileOptions {
            clang: self.clang.clone(),
            arguments: self.clang_arguments.clone(),
            link: self.link.clone(),
            compile_commands: self.compile_commands.clone(),
            ..CompileOptions::default()
        };
        SourceOptions { compile, timing: self.timing, sentinel }
    }
}

fn parse_timing() -> impl TypedValueParser<Value = Timing> {
    PossibleValuesParser::new(Timing::NAMES).try_map(|name| name.parse::<Timing>())
}
