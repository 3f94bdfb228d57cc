//! Colours, and the formatting helpers that all reports share.

use std::fmt::Display;

use anstyle::AnsiColor;

/// How to write a report. The default is short and has no colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// Whether to use ANSI colours.
    pub color: bool,
    /// Whether to show every step, with the isa decoded.
    pub verbose: bool,
}

/// The role of a piece of text, which determines its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Ordinary text.
    Plain,
    /// A heading or a source line.
    Bold,
    /// Separators, elisions and notes.
    Dim,
    /// A success.
    Success,
    /// A failure.
    Error,
    /// A warning.
    Warning,
}

impl Style {
    /// Returns `text` as one sanitized line, in the colour of `tone`.
    pub fn paint(self, tone: Tone, text: impl Display) -> String {
        let style = match tone {
            _ if !self.color => anstyle::Style::new(),
            Tone::Plain => anstyle::Style::new(),
            Tone::Bold => anstyle::Style::new().bold(),
            Tone::Dim => anstyle::Style::new().dimmed(),
            Tone::Success => AnsiColor::Green.on_default().bold(),
            Tone::Error => AnsiColor::Red.on_default().bold(),
            Tone::Warning => AnsiColor::Yellow.on_default().bold(),
        };
        format!("{style}{}{style:#}", sanitize(&text.to_string()).replace(['\n', '\t'], " "))
    }
}

/// Replaces the control characters in `text`, other than tabs and line ends. Each replacement has
/// the same length in bytes, so spans stay valid.
pub fn sanitize(text: &str) -> String {
    let replace = |(offset, character): (usize, char)| match character {
        '\n' | '\t' => character,
        '\r' if text[offset..].starts_with("\r\n") => character,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_ascii_control() => '?',
        _ if character.is_control() => '¿',
        _ => character,
    };
    text.char_indices().map(replace).collect()
}

/// A number with its noun, as in `1 thread` and `12,000 executions`.
pub fn format_count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", format_number(number), if number == 1 { "" } else { "s" })
}

/// A number with commas between its thousands.
pub fn format_number(number: u64) -> String {
    let mut digits = number.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    digits
}

/// Truncates `text` with an ellipsis if it has more than `max_length` characters.
pub(crate) fn truncate(text: &str, max_length: usize) -> String {
    match text.char_indices().nth(max_length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_by_thousands() {
        let formatted = [1, 999, 1000, 1_234_567].map(|number| format_count(number, "step"));
        assert_eq!(formatted, ["1 step", "999 steps", "1,000 steps", "1,234,567 steps"]);
    }

    #[test]
    fn sanitizing_preserves_byte_offsets() {
        let text = "a\x1b[2J\u{9b}\u{202e}\r\r\n\té";
        assert_eq!(sanitize(text), "a?[2J¿\u{fffd}?\r\n\té");
        assert_eq!(sanitize(text).len(), text.len());
    }
}
