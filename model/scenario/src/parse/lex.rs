//! Splits text into tokens, on demand. No word is a keyword here.

use crate::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A string, with its quotes and escapes.
    Text,
    /// A string with no closing quote on its line.
    UnterminatedText,
    /// An operator, or any other character.
    Symbol,
    LineEnd,
    #[default]
    End,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The first token at or after a byte.
pub(super) fn scan_token(source: &str, from: u32) -> Token<'_> {
    let mut rest = source[from as usize..].trim_start_matches(is_blank);
    if rest.starts_with("//") {
        rest = &rest[count_while(rest, |c| !LINE_ENDS.contains(&c))..];
    }
    let (kind, length) = match rest.chars().next() {
        None => (Kind::End, 0),
        Some('\n' | '\r') => (Kind::LineEnd, 1),
        Some('"') => scan_text(rest),
        _ if rest.strip_prefix('-').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => {
            (Kind::Number, scan_number(rest))
        }
        Some(first) if is_letter(first) => (Kind::Word, count_while(rest, is_letter)),
        _ if matches!(rest.get(..2), Some("->" | "==" | "!=" | "<=" | ">=")) => (Kind::Symbol, 2),
        Some(first) => (Kind::Symbol, first.len_utf8()),
    };
    let start = (source.len() - rest.len()) as u32;
    Token { kind, text: &rest[..length], span: Span { start, end: start + length as u32 } }
}

/// Extends `first` to the next blank, comment, `|` or `;`, for the values of directives.
pub(super) fn scan_verbatim<'a>(source: &'a str, first: Token<'a>) -> Token<'a> {
    let rest = &source[first.span.start as usize..];
    let ends = |&(index, c): &(usize, char)| {
        let is_separator = c == ';' || (c == '|' && index > 0);
        c.is_whitespace() || is_blank(c) || is_separator || rest[index..].starts_with("//")
    };
    let length = rest.char_indices().find(ends).map_or(rest.len(), |(index, _)| index);
    let span = Span { end: first.span.start + length as u32, ..first.span };
    Token { kind: Kind::Word, text: &rest[..length], span }
}

fn is_blank(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && !LINE_ENDS.contains(&c))
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn count_while(text: &str, accepts: impl Fn(char) -> bool) -> usize {
    text.find(|c| !accepts(c)).unwrap_or(text.len())
}

fn scan_text(rest: &str) -> (Kind, usize) {
    let mut escaped = false;
    for (index, byte) in rest.bytes().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => return (Kind::UnterminatedText, index),
            b'"' if !escaped => return (Kind::Text, index + 1),
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    (Kind::UnterminatedText, rest.len())
}

/// Takes letters too, so that `12abc` is one bad number.
fn scan_number(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let is_in_number = |index: usize| match bytes[index] {
        b'.' => bytes.get(index + 1).is_some_and(u8::is_ascii_digit),
        b'+' | b'-' => matches!(bytes[index - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (1..bytes.len()).find(|&index| !is_in_number(index)).unwrap_or(bytes.len())
}
