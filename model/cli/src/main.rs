//! The `archeck` command: arguments, progress and output.

mod arguments;
mod catalogue;
mod check;
mod compilation;
mod console;
mod exit;
mod fuzz;
mod html;
mod input;
mod interrupt;
mod json;
mod library;
mod memory;
mod output_directory;
mod rendering;
mod replay;
mod suites;
mod totals;

use std::process::ExitCode;

use archeck_checker::report::{Tone, explain, sanitize};
use archeck_runtime::{Defect, Layout};
use clap::{CommandFactory, Parser};

use crate::arguments::{Command, Explain};
use crate::console::{Console, Result};
use crate::exit::Exit;

fn main() -> ExitCode {
    archeck_checker::install_panic_hook();
    let console = Console::new();
    let command = Command::try_parse().unwrap_or_else(|error| exit_on_usage_error(&error));
    let result = memory::run_with_oom_handler(|| run(command, &console));
    console.exit_code(result.unwrap_or_else(|error| console.report_error(&error))).into()
}

/// clap would echo an argument's control characters among its own colours.
fn exit_on_usage_error(error: &clap::Error) -> ! {
    if std::env::args_os().any(|argument| argument.to_string_lossy().contains(char::is_control)) {
        eprint!("{}", sanitize(&error.render().to_string()));
        std::process::exit(error.exit_code());
    }
    error.exit()
}

fn run(command: Command, console: &Console) -> Result<Exit> {
    let output_directory = match &command {
        Command::Check(arguments) => arguments.out.clone(),
        Command::Fuzz(arguments) => Some(arguments.out.clone()),
        _ => None,
    };
    if let Some(directory) = output_directory {
        archeck_checker::set_hang_handler(move |hang| hang.save_and_print(&directory));
    }
    match command {
        Command::Check(arguments) => check::run(&arguments, console),
        Command::Fuzz(arguments) => fuzz::run(&arguments, console),
        Command::Replay(arguments) => replay::run_replay(&arguments, console),
        Command::Minimize(arguments) => replay::run_minimize(&arguments, console),
        Command::Faults => Ok(list_faults(console)),
        Command::Explain(arguments) => Ok(explain_word(&arguments, console)),
        Command::Cases { name } => catalogue::run(name.as_deref(), console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "archeck", &mut script);
            console.print(&String::from_utf8_lossy(&script));
            Ok(Exit::Passed)
        }
    }
}

fn list_faults(console: &Console) -> Exit {
    let width = Defect::ALL.iter().map(|defect| defect.name().len()).max().unwrap_or(0);
    for defect in Defect::ALL {
        let name = console.style.paint(Tone::Bold, format!("{defect:<width$}"));
        let origin = console.style.paint(Tone::Dim, format!("[{}]", defect.origin()));
        console.print(&format!("{name}  {} {origin}\n", defect.effect()));
    }
    Exit::Passed
}

/// With no layout named, a word is read as each real machine would.
fn explain_word(arguments: &Explain, console: &Console) -> Exit {
    let layouts = match arguments.layout.and_then(|layout| Layout::by_name(layout.name())) {
        Some(layout) => vec![layout],
        None => vec![&Layout::ARM64, &Layout::X86_64, &Layout::ARM64E],
    };
    let decodings = layouts.iter().map(|it| explain(arguments.word, it, arguments.obfuscator));
    console.print(&decodings.collect::<Vec<_>>().join("\n"));
    Exit::Passed
}
