//! Human-readable findings, coverage and errors.

mod account;
mod advice;
mod compiled;
mod explain;
mod history;
mod html;
mod interleaving;
mod source;
mod state_tables;
mod step_formatter;
mod style;
mod summary;

pub use self::account::Account;
pub use self::compiled::format_unsupported;
pub use self::explain::explain;
pub use self::html::{Chapter, PAGE_START, page};
pub use self::source::{Label, Source};
pub use self::style::{Style, Tone, format_count, format_number, sanitize};
pub use self::summary::{coverage, format_race_notes, verdict};
