//! Errors in a scenario's text.

use crate::source::Span;

/// Why a scenario was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What is wrong.
    pub message: String,
    /// Where.
    pub span: Span,
    /// What may fix it.
    pub help: Option<String>,
}

impl Error {
    /// An error with no help.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span, help: None }
    }

    /// An error for a `word` that is none of the `choices` for a `what`, such as a "class".
    pub fn unknown<'a>(
        span: Span,
        what: &str,
        word: &str,
        choices: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::new(span, format!("unknown {what} {}", quote(word))).suggest(word, choices)
    }

    /// Adds help, unless there is some already.
    #[must_use]
    pub fn or_help(mut self, help: impl Into<String>) -> Self {
        self.help.get_or_insert_with(|| help.into());
        self
    }

    /// Offers the choice nearest to a misspelt word, if any is near.
    #[must_use]
    pub fn suggest<'a>(self, word: &str, choices: impl IntoIterator<Item = &'a str>) -> Self {
        // An edit distance takes quadratic time.
        if word.len() > MAX_QUOTE_LENGTH {
            return self;
        }
        let max_distance = word.len().div_ceil(3);
        let lowercase = word.to_lowercase();
        let nearest = choices
            .into_iter()
            .filter(|&choice| choice != word && choice.len().abs_diff(word.len()) <= max_distance)
            .map(|choice| (strsim::osa_distance(&lowercase, &choice.to_lowercase()), choice))
            .filter(|&(distance, _)| distance <= max_distance && distance < word.len())
            .min();
        match nearest {
            Some((_, choice)) => self.or_help(format!("did you mean `{choice}`?")),
            None => self,
        }
    }
}

const MAX_QUOTE_LENGTH: usize = 64;

/// Quotes a user's text for a message: short, and with nothing that a terminal would obey.
pub fn quote(text: &str) -> String {
    let end = text.char_indices().nth(MAX_QUOTE_LENGTH).map_or(text.len(), |(end, _)| end);
    let shown = text[..end].escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'");
    format!("`{shown}{}`", if end < text.len() { "..." } else { "" })
}
