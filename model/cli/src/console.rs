//! Standard output for results, and standard error for errors and progress.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use archeck_checker::report::{Source, Style, Tone, format_count, format_number, sanitize};
use archeck_checker::source::{CompileError, LoadError};
use archeck_scenario::Error;
use indicatif::{ProgressBar, ProgressStyle};

use crate::exit::Exit;

/// How often progress is redrawn on a terminal, and how often it is written to a log.
const INTERVAL: (Duration, Duration) = (Duration::from_millis(200), Duration::from_secs(10));
/// The status that a shell reports for a process that `SIGPIPE` terminated.
const SIGPIPE_EXIT_CODE: u8 = 141;

/// Why a command, or one of its files, was rejected.
#[derive(Clone)]
pub enum CliError {
    Plain(String),
    InSource(Box<(Source, Error)>),
    Load(Arc<LoadError>),
}

pub type Result<T, E = CliError> = std::result::Result<T, E>;

impl From<LoadError> for CliError {
    fn from(error: LoadError) -> Self {
        Self::Load(Arc::new(error))
    }
}

impl CliError {
    pub fn at(path: &Path, message: impl Display) -> Self {
        Self::Plain(format!("{}: {message}", path.display()))
    }
}

pub struct Console {
    /// The style of standard output.
    pub style: Style,
    stderr_style: Style,
    /// The progress line, if standard error is a terminal.
    bar: Option<ProgressBar>,
    last_progress: Mutex<Instant>,
    /// Completed if results also go to a file, so that the work can continue without stdout.
    stdout_optional: Once,
    /// The exit code to use, once a write to standard output has failed.
    stdout_error_code: OnceLock<u8>,
}

impl Console {
    pub fn new() -> Self {
        let style = |choice| Style { color: choice != ColorChoice::Never, verbose: false };
        let line = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
        let bar = io::stderr().is_terminal().then(|| ProgressBar::no_length().with_style(line));
        Self {
            style: style(AutoStream::choice(&io::stdout())),
            stderr_style: style(AutoStream::choice(&io::stderr())),
            bar: bar.filter(|bar| !bar.is_hidden()),
            last_progress: Mutex::new(Instant::now()),
            stdout_optional: Once::new(),
            stdout_error_code: OnceLock::new(),
        }
    }

    /// Writes `text` to stdout. A failure exits the process, unless `stdout_optional` is set.
    pub fn print(&self, text: &str) {
        let mut out = io::stdout();
        self.clear_progress();
        if self.stdout_error_code.get().is_none()
            && let Err(error) = out.write_all(text.as_bytes()).and_then(|()| out.flush())
        {
            let code = *self.stdout_error_code.get_or_init(|| match error.kind() {
                io::ErrorKind::BrokenPipe => SIGPIPE_EXIT_CODE,
                _ => self.report_error(&CliError::at("standard output".as_ref(), error)).get_code(),
            });
            if !self.stdout_optional.is_completed() {
                std::process::exit(code.into());
            }
        }
    }

    /// Makes a failed write to standard output non-fatal.
    pub fn continue_without_stdout(&self) {
        self.stdout_optional.call_once(|| {});
    }

    /// The code of `exit`, unless a write to standard output has failed.
    pub fn exit_code(&self, exit: Exit) -> u8 {
        self.stdout_error_code.get().copied().unwrap_or(exit.get_code())
    }

    /// Writes a scenario: sanitized if standard output is a terminal, and otherwise verbatim.
    pub fn print_program(&self, text: &str) {
        self.print(&if io::stdout().is_terminal() { sanitize(text) } else { text.to_owned() });
    }

    /// The label for `exit` and `headline` on one line, and then `details`, indented.
    pub fn format_verdict(&self, exit: Exit, headline: &str, details: &[String]) -> String {
        let (tone, word) = match exit {
            Exit::Passed => (Tone::Success, "ok"),
            Exit::Inconclusive => (Tone::Warning, "UNSURE"),
            Exit::Failed | Exit::BadInput => (Tone::Error, "FAILED"),
        };
        let paint = |tone, text: &str| self.style.paint(tone, text);
        let first =
            format!("{} {}\n", paint(tone, &format!("{word:<6}")), paint(Tone::Bold, headline));
        details.iter().fold(first, |text, line| text + "       " + &paint(Tone::Plain, line) + "\n")
    }

    pub fn report_error(&self, error: &CliError) -> Exit {
        match error {
            CliError::Plain(message) => self.log_titled(Tone::Error, "error", message),
            CliError::InSource(it) => self.log(&it.0.error(&it.1, self.stderr_style)),
            CliError::Load(error) => {
                // Clang's diagnostics have their own titles.
                let title = match **error {
                    LoadError::Compile(CompileError::Diagnostics { .. }) => String::new(),
                    _ => self.stderr_style.paint(Tone::Error, "error") + ": ",
                };
                self.log(&format!("{title}{}\n", sanitize(&error.to_string())));
            }
        }
        Exit::BadInput
    }

    /// Writes `message` to standard error as a note.
    pub fn note(&self, message: &str) {
        self.log_titled(Tone::Warning, "note", message);
    }

    /// Shows `message`, at most once per [`INTERVAL`].
    pub fn show_progress(&self, message: impl FnOnce() -> String) {
        let interval = if self.bar.is_some() { INTERVAL.0 } else { INTERVAL.1 };
        let Ok(mut last) = self.last_progress.try_lock() else { return };
        if last.elapsed() >= interval {
            *last = Instant::now();
            let message = Style::default().paint(Tone::Plain, message());
            match &self.bar {
                Some(bar) => {
                    bar.reset();
                    bar.set_message(message);
                }
                None => self.log(&(message + "\n")),
            }
        }
    }

    fn clear_progress(&self) {
        if let Some(bar) = self.bar.as_ref().filter(|bar| !bar.is_finished()) {
            bar.finish_and_clear();
        }
    }

    fn log_titled(&self, tone: Tone, title: &str, message: &str) {
        let paint = |tone, text| self.stderr_style.paint(tone, text);
        self.log(&format!("{}: {}\n", paint(tone, title), paint(Tone::Plain, message)));
    }

    fn log(&self, text: &str) {
        self.clear_progress();
        // There is nowhere left to report a failure to.
        _ = io::stderr().write_all(text.as_bytes());
    }
}

/// A path as one word of a shell command, which no program takes for an option.
pub fn quote_path(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = if path.starts_with('-') && path != "-" { format!("./{path}") } else { path.into() };
    shlex::try_quote(&path).map_or_else(|_| path.clone(), String::from)
}

/// Formats the count `done`, its rate since `start`, and what remains of `time`.
pub fn format_progress(done: u64, noun: &str, start: Instant, time: Option<Duration>) -> String {
    let rate = (done as f64 / start.elapsed().as_secs_f64()) as u64;
    let remaining = time.map(|time| time.saturating_sub(start.elapsed()).as_secs_f64().ceil());
    let remaining = remaining.map_or_else(String::new, |seconds| format!(", {seconds} s left"));
    format!("{} ({}/s){remaining}", format_count(done, noun), format_number(rate))
}
