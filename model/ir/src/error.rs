//! Errors, and their locations.

/// Why a text is not a module. `line` and `column` start at 1, and `column` counts characters.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// An error at a byte offset. It is boxed so that each `Result` is small.
pub(crate) struct Error(Box<(usize, String)>);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self(Box::new((offset, message.into())))
    }

    /// Converts the offset to a line and a column of `text`.
    pub fn locate(self, text: &str) -> ParseError {
        let (offset, message) = *self.0;
        let end = (0..=offset).rfind(|&index| text.is_char_boundary(index)).unwrap_or(0);
        let prefix = &text[..end];
        let line_start = prefix.rfind('\n').map_or(0, |index| index + 1);
        ParseError {
            line: prefix.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: prefix[line_start..].chars().count() + 1,
            message,
        }
    }
}

/// Quotes the start of `text` for a message, with its control characters escaped.
pub(crate) fn quote_text(text: &str) -> String {
    const MAX_LENGTH: usize = 80;
    let mut quoted = String::from("`");
    for (index, character) in text.chars().enumerate() {
        match character {
            _ if index == MAX_LENGTH => return quoted + "...`",
            '"' | '\'' | '\\' => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    quoted + "`"
}
